import * as z from 'zod';
import { decodeAt, listOf, optionalInteger, text, textMap, type StringMap } from '../../base/decode.ts';
import { isTimeZone, scheduleFault } from '../../kube/core/cron.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { minReplicasPath } from '../../kube/objects/autoscaler.ts';
import { RESOURCE_METRICS } from '../../kube/objects/scaling-metrics.ts';
import type { Basis, Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';

const MAX_QUOTED_LENGTH = 60;
const SCHEDULE = 'write minute, hour, day of the month, month and day of the week, such as "0 6 * * 1-5"';

interface CronField {
  readonly remedy: string;
  readonly faultOf: (value: string) => string | undefined;
  readonly basis?: Basis;
}

const CRON_FIELDS: Readonly<Record<string, CronField>> = {
  timezone: {
    remedy: 'use a name from the IANA database, such as Europe/Berlin or UTC',
    faultOf: (value) => (isTimeZone(value) ? undefined : 'there is no such zone'),
    // KEDA's copy of the database may be newer than ours.
    basis: 'likely',
  },
  start: { remedy: SCHEDULE, faultOf: scheduleFault },
  end: { remedy: SCHEDULE, faultOf: scheduleFault },
  desiredReplicas: {
    remedy: 'give the replicas to run from start to end, such as "3"',
    faultOf: (value) => (/^\+?\d+$/.test(value) ? undefined : 'it is no whole number'),
  },
};

/** The settings of each cron trigger. Those of other triggers can hold credentials, and stay unread. */
const cronSettings = listOf((trigger): StringMap | undefined =>
  decodeAt(trigger, ['type'], text) === 'cron' ? decodeAt(trigger, ['metadata'], textMap) : undefined,
);

function* cronProblems(settings: StringMap, index: number, owner: string): Generator<Problem> {
  const path = ['spec', 'triggers', index, 'metadata'];
  const subject = `a cron trigger of ${owner}`;
  for (const [field, { remedy, faultOf, basis }] of Object.entries(CRON_FIELDS)) {
    const value = settings[field];
    const fault = value && faultOf(value);
    if (!value) yield { path: [...path, field], message: `${subject} has no ${field}`, remedy };
    else if (fault) {
      const message = `${subject} has ${field} ${JSON.stringify(value.slice(0, MAX_QUOTED_LENGTH))}, but ${fault}`;
      yield { path: [...path, field], message, remedy, basis };
    }
  }
  if (settings.start && settings.start === settings.end) {
    yield {
      path: [...path, 'end'],
      message: `${subject} ends when it starts`,
      remedy: 'set end to the time at which to scale back',
    };
  }
}

export const kedaTriggers = defineRule({
  id: 'keda-triggers',
  summary: 'Finds ScaledObjects that scale to zero on cpu or memory alone, and cron triggers that KEDA cannot read.',
  why:
    'With no Pod there is no cpu or memory use to wake a workload, so KEDA scales to zero only with another kind of ' +
    'trigger, and `minReplicaCount` is 0 unless it is set. A cron trigger needs an IANA time zone, `desiredReplicas`, ' +
    'and a different `start` and `end` of five fields each, with Sunday as 0.',
  defaultMode: 'warn',
  options: z.strictObject({}),
  needs: [],
  example: {
    manifest: `apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: web }
spec:
  scaleTargetRef: { name: web }
  triggers:
    - type: cron
      metadata: { timezone: CEST, start: 0 6 * * 1-7, end: 0 20 * * *, desiredReplicas: '4' }`,
  },

  checkObject: {
    *ScaledObject({ record, object }) {
      const owner = describeObject(record);
      const { metrics, minReplicas } = record;
      if (metrics.length > 0 && metrics.every(({ api }) => api === RESOURCE_METRICS)) {
        const message = `${owner} scales to zero on cpu or memory triggers alone, which cannot wake a workload`;
        const otherwise = 'or add a trigger of another type';
        if (minReplicas === 0) {
          yield { path: minReplicasPath(record), message, remedy: `set minReplicaCount to 1 or more, ${otherwise}` };
        } else if (decodeAt(object, ['spec', 'idleReplicaCount'], optionalInteger) === 0) {
          yield { path: ['spec', 'idleReplicaCount'], message, remedy: `remove idleReplicaCount, ${otherwise}` };
        }
      }
      for (const [index, settings] of decodeAt(object, ['spec', 'triggers'], cronSettings).entries()) {
        if (settings !== undefined) yield* cronProblems(settings, index, owner);
      }
    },
  },
});
