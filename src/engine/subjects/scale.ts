import { decodeAt, optionalInteger, type JsonObject } from '../../base/decode.ts';
import { readMetadata } from '../../kube/core/metadata.ts';
import type { Workload, WorkloadKind } from '../../kube/workload/workload.ts';
import { quotaFit } from '../../rules/quota/quota-fit.ts';
import type { Read } from '../../snapshot/snapshot.ts';
import type { Subject } from '../finalize.ts';
import {
  isFromController,
  NOTHING_FOUND,
  type Environment,
  type Evaluation,
  type EvaluationRequest,
} from '../evaluation.ts';
import type { RuleRunner } from '../rule-runner.ts';
import { restingOn, ruleOn, type Verdict } from '../verdict.ts';
import { locateWorkload } from '../policy-target.ts';
import { checkWhole, judgeWorkload } from './workload.ts';

function replicasOf(scale: JsonObject): number {
  return decodeAt(scale, ['spec', 'replicas'], optionalInteger) ?? 0;
}

function judgeScaleDown(hearing: RuleRunner, workload: Workload, old: Workload): Verdict[] {
  const check = checkWhole(hearing.aside().predict(workload.template, workload).subject, workload, old);
  return hearing
    .ask((rule, context) => (rule.judgesScaleDown ? check(rule, context) : undefined))
    .map((one) => ruleOn(one, [], false));
}

/** Whoever scales has not touched the template, and hears of it only where it stops them. */
function judgeScaleUp(hearing: RuleRunner, workload: Workload, old: Workload, fromController: boolean): Verdict[] {
  const { kind, namespace, name } = workload;
  return judgeWorkload(hearing, { workload, old, fromController, detailsOf: () => undefined })
    .filter((one) => one.aboutAllPods || one.action === 'deny' || one.problem.refusedByKubernetes)
    .map((one) => restingOn(one, [{ kind, namespace, name }]));
}

/** Of the rules that could deny a scale-up, the one that it is sent for. */
function unknownTarget(read: Required<Read>, { snapshot }: Environment): Evaluation {
  const skipped = [{ rule: quotaFit.id, reason: `needs the ${read.kind} that is scaled, which is not known` }];
  const isBehind = snapshot.coverage(read.kind) === 'complete';
  return { ...NOTHING_FOUND, name: read.name, skipped, readsToConfirm: isBehind ? [read] : [] };
}

/**
 * A write to `scale`. Only the count is in the request, and the rest comes from the snapshot.
 * An evaluation in place of a matter says why there is nothing to judge.
 */
export function scaleMatter(
  kind: WorkloadKind,
  submission: EvaluationRequest,
  environment: Environment,
): Subject | Evaluation | undefined {
  const { namespace, object, oldObject, requester } = submission;
  if (oldObject === undefined) return undefined;
  const [wanted, before] = [replicasOf(object), replicasOf(oldObject)];
  const fromController = isFromController(submission, environment);
  // An autoscaler's way down was judged ahead, by its minimum.
  if (wanted === before || (wanted < before && fromController)) return undefined;
  const { name } = readMetadata(object);
  const stored = environment.snapshot.get(kind, namespace, name);
  if (stored === undefined) return wanted > before ? unknownTarget({ kind, namespace, name }, environment) : undefined;
  if (stored.deleting) return undefined;
  const workload = { ...stored, replicas: wanted };
  return {
    name,
    located: locateWorkload(workload, requester, environment),
    judge: (hearing) =>
      wanted < before
        ? judgeScaleDown(hearing, workload, stored)
        : judgeScaleUp(hearing, workload, { ...stored, replicas: before }, fromController),
  };
}
