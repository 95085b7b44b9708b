import type { PodDetails } from '../../kube/pod/details.ts';
import {
  actsOnNewTemplate,
  isIdle,
  templateDetails,
  templatePath,
  type Workload,
  type WorkloadKind,
} from '../../kube/workload/workload.ts';
import type { PodSubject } from '../../rules/rule.ts';
import { toRecord } from '../../snapshot/kinds.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { podsOwnedBy, templateDigestsOf } from '../../snapshot/workloads.ts';
import type { Subject } from '../finalize.ts';
import { isFromController, type Environment, type EvaluationRequest } from '../evaluation.ts';
import { checkPod, type Check, type RuleRunner, type RuleProblem } from '../rule-runner.ts';
import { inspectWorkload } from './runtime.ts';
import { recordOf } from '../record.ts';
import {
  isDenial,
  restingOn,
  ruleOn,
  ruleOnPatch,
  downgrade,
  softenDenials,
  ratchet,
  type Verdict,
} from '../verdict.ts';
import { locateWorkload } from '../policy-target.ts';

interface Versions {
  readonly workload: Workload;
  readonly old: Workload | undefined;
  readonly fromController: boolean;
  /** Of the template in the request, or in its old version. */
  readonly detailsOf: (version: 'object' | 'oldObject') => PodDetails | undefined;
}

export function checkWhole({ pod }: PodSubject, workload: Workload, old: Workload | undefined): Check {
  const change = { workload, old, pod };
  return (rule, context) => rule.checkWorkload?.(change, context);
}

/** Whether the template is that of an earlier revision which still has Pods. */
function isRollback(cluster: ClusterView, workload: Workload): boolean {
  const digestOf = templateDigestsOf(cluster, workload);
  return podsOwnedBy(cluster, workload).some((pod) => isActive(pod) && digestOf(pod) === workload.templateDigest);
}

function spareUpdate(
  hearing: RuleRunner,
  judged: readonly Verdict[],
  workload: Workload,
  old: Workload,
  detailsOf: Versions['detailsOf'],
): readonly Verdict[] {
  const { snapshot, policy } = hearing.environment;
  const templateChanged = workload.templateDigest !== old.templateDigest;
  const starts = isIdle(old) && !isIdle(workload);
  const grows = starts || (workload.replicas ?? 0) > (old.replicas ?? 0);
  if (!templateChanged && !grows) return softenDenials(judged);
  // Kubernetes refuses nothing while the old Pods stay as they are.
  const createsPods = grows || actsOnNewTemplate(workload);
  const rulings = judged.map((one) =>
    !createsPods && one.action === 'deny' && one.problem.refusedByKubernetes ? downgrade(one) : one,
  );
  const recallOld = (): RuleProblem[] => {
    // Other labels may have put the old version under other settings.
    const aside = hearing.aside(locateWorkload(old, hearing.located.target.requester, hearing.environment));
    const { subject } = aside.predict(old.template, old, { details: detailsOf('oldObject') });
    return [...aside.ask(checkPod(subject)), ...aside.ask(checkWhole(subject, old, old))];
  };
  // An old problem is no excuse where the new Pods are certain to be refused.
  const stopsPods = ({ problem, aboutAllPods }: Verdict): boolean =>
    problem.refusedByKubernetes === true || (policy.denyControllerPods && !aboutAllPods && !isIdle(workload));
  const spared = starts ? rulings : ratchet(rulings, recallOld, (ruling) => !stopsPods(ruling));
  if (!templateChanged || !spared.some(isDenial)) return spared;
  const cluster = new ClusterView(snapshot);
  return isRollback(cluster, workload) ? softenDenials(spared) : spared.map((one) => restingOn(one, cluster.reads));
}

export function judgeWorkload(
  hearing: RuleRunner,
  { workload, old, fromController, detailsOf }: Versions,
): readonly Verdict[] {
  const prefix = templatePath(workload.kind);
  const { subject, raised } = hearing.predict(workload.template, workload, { details: detailsOf('object') });
  // While a workload is idle Kubernetes refuses nothing, but its template is still the policy's only gate.
  const mayDeny = ({ problem }: RuleProblem): boolean =>
    !fromController && !(problem.refusedByKubernetes && isIdle(workload));
  const rulings: readonly Verdict[] = [
    ...raised.map((one) => ruleOnPatch(one, prefix)),
    ...hearing.ask(checkPod(subject)).map((one) => ruleOn(one, prefix, mayDeny(one))),
    ...hearing
      .ask(checkWhole(subject, workload, old))
      .map((one) => ({ ...ruleOn(one, [], mayDeny(one)), aboutAllPods: true })),
  ];
  return old === undefined ? rulings : spareUpdate(hearing, rulings, workload, old, detailsOf);
}

/** A whole workload, as opposed to a write to its `scale`. */
export function workloadMatter(
  kind: WorkloadKind,
  submission: EvaluationRequest,
  environment: Environment,
): Subject | undefined {
  const { subresource, namespace, oldObject, requester } = submission;
  // What a controller writes comes from a template that has been judged.
  if (subresource !== undefined || isFromController(submission, environment)) return undefined;
  const workload = recordOf(kind, submission);
  const old = oldObject && toRecord(kind, oldObject, namespace);
  if (old?.deleting) return undefined;
  const detailsOf: Versions['detailsOf'] = (version) =>
    submission[version] && templateDetails(kind, submission[version]);
  // A new template or count may be the cure for what fails now.
  const { templateDigest, replicas, createFailure } = old ?? workload;
  const isInspected =
    submission.stage === 'manifest' && templateDigest === workload.templateDigest && replicas === workload.replicas;
  return {
    name: workload.name,
    located: locateWorkload(workload, requester, environment),
    judge(hearing) {
      const judged = judgeWorkload(hearing, { workload, old, fromController: false, detailsOf });
      return isInspected ? [...judged, ...inspectWorkload(hearing, { ...workload, createFailure })] : judged;
    },
  };
}
