import { chargeOf, podUsage } from '../kube/admission/quota.ts';
import { MAX_DEFAULT_CHOICES } from '../kube/admission/limit-range.ts';
import { readMetadata } from '../kube/core/metadata.ts';
import { pod as decodePod } from '../kube/pod/pod.ts';
import { smaller, type Milli } from '../kube/core/quantity.ts';
import { isWorkloadKind } from '../kube/workload/workload.ts';
import { keyOf, linesIn, type QuotaLimit } from '../rules/quota/ledger.ts';
import { growthOf, outlookOf } from '../rules/quota/outlook.ts';
import { toRecord } from '../snapshot/kinds.ts';
import { UnknownState } from '../snapshot/view.ts';
import type { Environment, EvaluationRequest } from '../engine/evaluation.ts';
import { RuleRunner } from '../engine/rule-runner.ts';
import { recordOf } from '../engine/record.ts';
import { locate } from '../engine/policy-target.ts';

export type Reservation = readonly [QuotaLimit, Milli][];

/** Jobs, and Pods that run to an end, give their room back: those that come after them only have to wait. */
function growthUnder(hearing: RuleRunner, submission: EvaluationRequest): Reservation {
  const { kind, namespace, object, oldObject } = submission;
  const context = hearing.contextWith(undefined);
  const lines = linesIn(namespace, context);
  if (kind === 'Pod') {
    const { spec } = hearing.predict(decodePod(object)).subject.pod;
    if (oldObject !== undefined || (spec.restartPolicy ?? 'Always') !== 'Always') return [];
    return lines.map((line) => [line, podUsage(line.quota, line.key, chargeOf(spec))]);
  }
  if (!isWorkloadKind(kind)) return [];
  const workload = recordOf(kind, submission);
  if (workload.job !== undefined || workload.paused || workload.owner?.kind === 'Deployment') return [];
  const change = { workload, old: oldObject && toRecord(kind, oldObject, namespace), pod: context.podOf(workload) };
  return growthOf(outlookOf(change, lines, context), workload.replicas ?? 0);
}

/** The least that an admitted Pod or workload will add to each line of its namespace's quotas. Negative where it shrinks. */
export function reservationOf(submission: EvaluationRequest, environment: Environment): Reservation {
  const { kind, namespace, object } = submission;
  if (environment.snapshot.list('ResourceQuota', namespace).length === 0) return [];
  const located = locate({ ...readMetadata(object, namespace), kind }, undefined, environment);
  try {
    const first = new RuleRunner(environment, located);
    let least = growthUnder(first, submission);
    for (let choice = 1; choice < Math.min(first.choices, MAX_DEFAULT_CHOICES); choice++) {
      const other = new Map(
        growthUnder(new RuleRunner(environment, located, choice), submission).map(([line, amount]) => [
          keyOf(line),
          amount,
        ]),
      );
      least = least.map(([line, amount]) => [line, smaller(amount, other.get(keyOf(line)) ?? 0n)]);
    }
    return least;
  } catch (error) {
    // The evaluation has reported the rule as skipped.
    if (error instanceof UnknownState) return [];
    throw error;
  }
}
