import { decodeAt, optionalInteger, text, valueAt, type JsonObject } from '../../base/decode.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { minReplicasPath } from '../../kube/objects/autoscaler.ts';
import type { ScaledObject } from '../../kube/objects/scaled-object.ts';
import { RESOURCE_METRICS } from '../../kube/objects/scaling-metrics.ts';
import type { Problem } from '../problem.ts';

const MAX_LABEL_LENGTH = 63;
const IDLE_PATH = ['spec', 'idleReplicaCount'];
const FALLBACK_PATH = ['spec', 'fallback'];
const MODIFIERS_PATH = ['spec', 'advanced', 'scalingModifiers'];

function hasOnlyResourceTriggers({ metrics }: ScaledObject): boolean {
  return metrics.length > 0 && metrics.every(({ api }) => api === RESOURCE_METRICS);
}

function* countProblems(record: ScaledObject, object: JsonObject, owner: string): Generator<Problem> {
  const { minReplicas, maxReplicas } = record;
  const idle = decodeAt(object, IDLE_PATH, optionalInteger);
  if (hasOnlyResourceTriggers(record)) {
    const message = `${owner} scales to zero on cpu or memory triggers alone, which cannot wake a workload`;
    const otherwise = 'or add a trigger of another type';
    if (minReplicas === 0) {
      yield { path: minReplicasPath(record), message, remedy: `set minReplicaCount to 1 or more, ${otherwise}` };
    } else if (idle === 0) yield { path: IDLE_PATH, message, remedy: `remove idleReplicaCount, ${otherwise}` };
  }
  if (minReplicas > maxReplicas) {
    yield {
      path: minReplicasPath(record),
      message: `${owner} has minReplicaCount ${minReplicas}, above its maximum of ${maxReplicas}`,
      remedy: 'lower it, or raise maxReplicaCount',
    };
  }
  // KEDA compares with the minimum of its HPA, which is 1 where a 0 is written out.
  const floor =
    decodeAt(object, ['spec', 'minReplicaCount'], optionalInteger) === undefined ? 0 : Math.max(1, minReplicas);
  if (idle !== undefined && idle >= floor) {
    yield {
      path: IDLE_PATH,
      message: `${owner} has idleReplicaCount ${idle}, which is not below its minimum of ${minReplicas}`,
      remedy: 'remove it, or raise minReplicaCount',
    };
  }
}

function* modifierProblems(object: JsonObject, owner: string): Generator<Problem> {
  const [formula, target, metricType] = ['formula', 'target', 'metricType'].map((field) =>
    decodeAt(object, [...MODIFIERS_PATH, field], text),
  );
  if (target && !formula) {
    yield {
      path: MODIFIERS_PATH,
      message: `the scalingModifiers of ${owner} have no formula`,
      remedy: 'add one, or remove them',
    };
  }
  if (formula && !(Number(target) > 0)) {
    yield {
      path: [...MODIFIERS_PATH, 'target'],
      message: `the scalingModifiers of ${owner} have no target above 0`,
      remedy: 'give the value of the formula to scale on, such as "10"',
    };
  }
  if (metricType === 'Utilization') {
    yield {
      path: [...MODIFIERS_PATH, 'metricType'],
      message: `the scalingModifiers of ${owner} have metricType Utilization, which is only for cpu and memory`,
      remedy: 'set metricType to AverageValue or Value',
    };
  }
}

/** What KEDA refuses in a ScaledObject, apart from its single triggers. */
export function* specProblems(record: ScaledObject, object: JsonObject): Generator<Problem> {
  const owner = describeObject(record);
  if (record.name.length > MAX_LABEL_LENGTH) {
    yield {
      path: ['metadata', 'name'],
      message: `the name of this ScaledObject has ${record.name.length} characters, but KEDA puts it into a label, which holds at most ${MAX_LABEL_LENGTH}`,
      remedy: 'shorten it',
    };
  }
  if (record.metrics.length === 0)
    yield { path: ['spec', 'triggers'], message: `${owner} has no trigger`, remedy: 'add one', basis: 'likely' };
  yield* countProblems(record, object, owner);
  if (hasOnlyResourceTriggers(record) && valueAt(object, FALLBACK_PATH)) {
    yield {
      path: FALLBACK_PATH,
      message: `${owner} has a fallback, which KEDA does not support with cpu or memory triggers alone`,
      remedy: 'remove it',
      // Older releases only ignore it.
      basis: 'likely',
    };
  }
  yield* modifierProblems(object, owner);
}
