import type { PodDetails } from '../../kube/pod/details.ts';
import type { WorkloadType } from '../../kube/workload/types.ts';
import { isIdle, templateDetails, type Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { actsOnNewTemplate, isRollback } from '../../simulate/controller/revision.ts';
import { toRecord } from '../../snapshot/kinds.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { isFromController, recordOf, type Environment, type EvaluationRequest } from '../evaluation.ts';
import { predictPod, sidePass, type Pass, type Subject } from '../pass.ts';
import { templateOf } from '../pod-predictor.ts';
import { policyTargetOfWorkload } from '../policy-target.ts';
import { checkPod, type Check, type RuleProblem } from '../rule-runner.ts';
import {
  downgrade,
  downgradeDenials,
  isDenial,
  isRefusedByKubernetes,
  ratchet,
  verdictOn,
  verdictOnPatch,
  withReads,
  type Verdict,
} from '../verdict.ts';
import { inspectWorkload } from './runtime.ts';

interface Versions {
  readonly workload: Workload;
  readonly old: Workload | undefined;
  readonly byController: boolean;
  /** Of the template in the request, or in its old version. */
  readonly detailsOf: (version: 'object' | 'oldObject') => PodDetails | undefined;
}

export function checkWorkload(change: WorkloadChange): Check {
  return { hook: 'checkWorkload', call: (rule, context) => rule.checkWorkload?.(change, context) };
}

function problemsOfOld(pass: Pass, old: Workload, details: PodDetails | undefined): RuleProblem[] {
  // Other labels may have put the old version under other settings.
  const side = sidePass(pass, policyTargetOfWorkload(old, pass.runner.target.requester, pass.environment).match);
  const { subject } = predictPod(side, templateOf(old, details));
  return [
    ...side.runner.run(checkPod(subject)),
    ...side.runner.run(checkWorkload({ workload: old, old, pod: subject.pod })),
  ];
}

/** Downgrades the denials that would trap an update: one that makes nothing worse, or a rollback. */
function relaxForUpdate(
  pass: Pass,
  judged: readonly Verdict[],
  old: Workload,
  { workload, detailsOf }: Versions,
): readonly Verdict[] {
  const { snapshot, policy } = pass.environment;
  const templateChanged = workload.templateDigest !== old.templateDigest;
  const starts = isIdle(old) && !isIdle(workload);
  const grows = starts || (workload.replicas ?? 0) > (old.replicas ?? 0);
  if (!templateChanged && !grows) return downgradeDenials(judged);
  // Kubernetes refuses nothing while the old Pods stay as they are.
  const createsPods = grows || actsOnNewTemplate(workload);
  const verdicts = judged.map((one) =>
    !createsPods && one.action === 'deny' && isRefusedByKubernetes(one) ? downgrade(one) : one,
  );
  // An old problem is no excuse where the new Pods are certain to be refused.
  const stopsPods = (one: Verdict): boolean =>
    isRefusedByKubernetes(one) || (policy.denyControllerPods && !one.aboutAllPods && !isIdle(workload));
  const left = starts
    ? verdicts
    : ratchet(
        verdicts,
        () => problemsOfOld(pass, old, detailsOf('oldObject')),
        (one) => !stopsPods(one),
      );
  if (!templateChanged || !left.some(isDenial)) return left;
  const cluster = new ClusterView(snapshot);
  return isRollback(workload, cluster) ? downgradeDenials(left) : left.map((one) => withReads(one, cluster.reads));
}

export function judgeWorkload(pass: Pass, versions: Versions): readonly Verdict[] {
  const { workload, old, byController, detailsOf } = versions;
  const { runner } = pass;
  const prefix = workload.type.paths.template;
  const { subject, problems } = predictPod(pass, templateOf(workload, detailsOf('object')));
  // While a workload is idle Kubernetes refuses nothing, but its template is still the policy's only gate.
  const mayDeny = (one: RuleProblem): boolean => !byController && !(isRefusedByKubernetes(one) && isIdle(workload));
  const verdicts: readonly Verdict[] = [
    ...problems.map((one) => verdictOnPatch(one, prefix)),
    ...runner.run(checkPod(subject)).map((one) => verdictOn(one, mayDeny(one), prefix)),
    ...runner
      .run(checkWorkload({ workload, old, pod: subject.pod }))
      .map((one) => ({ ...verdictOn(one, mayDeny(one)), aboutAllPods: true })),
  ];
  return old === undefined ? verdicts : relaxForUpdate(pass, verdicts, old, versions);
}

/** A whole workload, as opposed to a write to its `scale`. */
export function workloadSubject(
  type: WorkloadType,
  request: EvaluationRequest,
  environment: Environment,
): Subject | undefined {
  const { subresource, namespace, oldObject, requester } = request;
  // What a controller writes comes from a template that has been judged.
  if (subresource !== undefined || isFromController(request, environment)) return undefined;
  const workload = recordOf(type.name, request);
  const old = oldObject && toRecord(type.name, oldObject, namespace);
  if (old?.deleting) return undefined;
  const detailsOf: Versions['detailsOf'] = (version) => request[version] && templateDetails(type, request[version]);
  // A new template or count may be the cure for what fails now.
  const { templateDigest, replicas, createFailure } = old ?? workload;
  const isInspected =
    request.stage === 'manifest' && templateDigest === workload.templateDigest && replicas === workload.replicas;
  return {
    name: workload.name,
    target: policyTargetOfWorkload(workload, requester, environment),
    judge(pass) {
      const judged = judgeWorkload(pass, { workload, old, byController: false, detailsOf });
      return isInspected ? [...judged, ...inspectWorkload(pass, { ...workload, createFailure })] : judged;
    },
  };
}
