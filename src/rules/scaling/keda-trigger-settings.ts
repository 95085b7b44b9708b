import { decodeAt, listOf, optionalFlag, text, textMap, EMPTY_MAP, type StringMap } from '../../base/decode.ts';
import { isSlipFor } from '../../base/slip.ts';
import { isTimeZone, scheduleFault } from '../../kube/core/cron.ts';
import { parseQuantity } from '../../kube/core/quantity.ts';
import type { Basis, Problem } from '../problem.ts';

export interface Trigger {
  readonly type: string;
  readonly name: string;
  readonly metricType: string;
  readonly usesCache: boolean;
  /** Only of the types that read no outside system. Those of others can hold credentials, and stay unread. */
  readonly settings: StringMap;
}

const LOCAL_TYPES: readonly string[] = ['cpu', 'memory', 'cron'];
/** KEDA keeps gaining types, so only a slip for one of the usual ones is reported. */
const USUAL_TYPES: readonly string[] = [
  ...LOCAL_TYPES,
  'prometheus',
  'kafka',
  'rabbitmq',
  'redis',
  'postgresql',
  'datadog',
  'metrics-api',
  'aws-sqs-queue',
  'aws-cloudwatch',
  'azure-servicebus',
  'azure-eventhub',
  'gcp-pubsub',
];

export const triggers = listOf((trigger): Trigger => {
  const type = decodeAt(trigger, ['type'], text);
  return {
    type,
    name: decodeAt(trigger, ['name'], text),
    metricType: decodeAt(trigger, ['metricType'], text),
    usesCache: decodeAt(trigger, ['useCachedMetrics'], optionalFlag) === true,
    settings: LOCAL_TYPES.includes(type) ? decodeAt(trigger, ['metadata'], textMap) : EMPTY_MAP,
  };
});

const MAX_QUOTED_LENGTH = 60;
const SCHEDULE = 'write minute, hour, day of the month, month and day of the week, such as "0 6 * * 1-5"';

interface Field {
  readonly remedy: string;
  readonly faultOf: (value: string) => string | undefined;
  readonly basis?: Basis;
}

const CRON_FIELDS: Readonly<Record<string, Field>> = {
  timezone: {
    remedy: 'use a name from the IANA database, such as Europe/Berlin or UTC',
    faultOf: (value) => (isTimeZone(value) ? undefined : 'there is no such time zone'),
    // KEDA's copy of the database may be newer than ours.
    basis: 'likely',
  },
  start: { remedy: SCHEDULE, faultOf: scheduleFault },
  end: { remedy: SCHEDULE, faultOf: scheduleFault },
  desiredReplicas: {
    remedy: 'set the number of replicas to run from start to end, such as "3"',
    faultOf: (value) => (/^\+?\d+$/.test(value) ? undefined : 'it is not a whole number'),
  },
};

const PERCENTAGE: Field = {
  remedy: 'give a percentage of the request without the sign, such as "70"',
  faultOf: (value) => (/^\+?\d+$/.test(value) ? undefined : 'it is not a whole number'),
};

const AMOUNT: Field = {
  remedy: 'give the amount for each Pod, such as "500m" or "512Mi"',
  faultOf: (value) => (parseQuantity(value) === undefined ? 'it is not a quantity' : undefined),
};

// Paths start at the trigger.

function quoted(value: string): string {
  return JSON.stringify(value.slice(0, MAX_QUOTED_LENGTH));
}

function* fieldProblems(
  { settings }: Trigger,
  fields: Readonly<Record<string, Field>>,
  subject: string,
): Generator<Problem> {
  for (const [field, { remedy, faultOf, basis }] of Object.entries(fields)) {
    const path = ['metadata', field];
    const value = settings[field];
    const fault = value && faultOf(value);
    if (!value) yield { path, message: `${subject} has no ${field}`, remedy };
    else if (fault) yield { path, message: `${subject} has ${field} ${quoted(value)}, but ${fault}`, remedy, basis };
  }
}

function* cronProblems(trigger: Trigger, subject: string): Generator<Problem> {
  const { start, end, desiredReplicas = '' } = trigger.settings;
  yield* fieldProblems(trigger, CRON_FIELDS, subject);
  if (start && start === end) {
    yield {
      path: ['metadata', 'end'],
      message: `${subject} has the same start and end`,
      remedy: 'set end to the time at which to scale back',
    };
  }
  if (/^\+?0+$/.test(desiredReplicas)) {
    yield {
      path: ['metadata', 'desiredReplicas'],
      message: `${subject} has desiredReplicas 0, which KEDA treats as unset`,
      remedy: 'set start and end to the hours in which it runs, and set minReplicaCount to 0 for the rest',
      // Older releases accept it.
      basis: 'likely',
    };
  }
}

function* resourceProblems(trigger: Trigger, subject: string): Generator<Problem> {
  const { type: formerField } = trigger.settings;
  const metricType = trigger.metricType || formerField;
  if (formerField) {
    yield {
      path: ['metadata', 'type'],
      message: `${subject} has metadata.type, which KEDA refuses from version 2.18`,
      remedy: "move it to the trigger's metricType",
      basis: 'likely',
    };
  }
  if (metricType === 'Utilization' || metricType === 'AverageValue') {
    yield* fieldProblems(trigger, { value: metricType === 'Utilization' ? PERCENTAGE : AMOUNT }, subject);
    return;
  }
  yield {
    path: ['metricType'],
    message: `${subject} has ${metricType ? `metricType ${quoted(metricType)}` : 'no metricType'}`,
    remedy: 'set metricType to Utilization or AverageValue',
  };
}

/** Why KEDA cannot build a scaler from the trigger. `owner` names the ScaledObject. */
export function* triggerProblems(trigger: Trigger, owner: string): Generator<Problem> {
  const { type, metricType, usesCache } = trigger;
  const isLocal = LOCAL_TYPES.includes(type);
  const subject = `${isLocal ? `a ${type} trigger` : `a trigger of type ${quoted(type)}`} of ${owner}`;
  const meant = USUAL_TYPES.find((usual) => isSlipFor(type, usual));
  if (meant !== undefined) {
    yield {
      path: ['type'],
      message: `${owner} has a trigger of type ${quoted(type)}, which KEDA does not know`,
      remedy: `write ${meant}`,
      basis: 'likely',
    };
    return;
  }
  if (isLocal && usesCache) {
    yield {
      path: ['useCachedMetrics'],
      message: `${subject} has useCachedMetrics, which that type does not support`,
      remedy: 'remove it',
    };
  }
  if (type === 'cpu' || type === 'memory') yield* resourceProblems(trigger, subject);
  else if (metricType === 'Utilization') {
    yield {
      path: ['metricType'],
      message: `${subject} has metricType Utilization, which is only for cpu and memory`,
      remedy: 'set metricType to AverageValue or Value',
      // A few scalers ignore the field.
      basis: 'likely',
    };
  }
  if (type === 'cron') yield* cronProblems(trigger, subject);
}
