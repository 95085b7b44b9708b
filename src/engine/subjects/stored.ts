import { decodeAt, EMPTY_MAP, MalformedError, type JsonObject } from '../../base/decode.ts';
import { count } from '../../base/wording.ts';
import type { Named } from '../../kube/core/metadata.ts';
import { isKind, NODE } from '../../kube/core/reference.ts';
import { podDetails, type PodDetails } from '../../kube/pod/details.ts';
import type { Pod } from '../../kube/pod/pod.ts';
import { templateDetails, type Workload } from '../../kube/workload/workload.ts';
import type { PodSubject } from '../../rules/pod-subject.ts';
import { KINDS, labelsOf, type KindName } from '../../snapshot/kinds.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { Read } from '../../snapshot/snapshot.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { podsOwnedBy } from '../../snapshot/workloads.ts';
import { NOTHING_FOUND, type Environment, type Evaluation } from '../evaluation.ts';
import { finalize } from '../finalize.ts';
import { notCached } from '../not-cached.ts';
import { predictPod, type Pass, type Subject } from '../pass.ts';
import { asWritten, findPatches, isEnforcedPatch } from '../pod-patches.ts';
import { policyTargetOf, policyTargetOfWorkload } from '../policy-target.ts';
import { checkPod, type RuleProblem } from '../rule-runner.ts';
import { problemId, reworded, verdictOn, verdictOnPatch, type Verdict } from '../verdict.ts';
import { checkObject } from './object.ts';
import { inspectPod, inspectWorkload, namespaceSubject } from './runtime.ts';
import { judgeWorkload } from './workload.ts';

/** An object that the snapshot holds. Without `object`, a rule that reads more than its record keeps is skipped. */
export interface Stored extends Named {
  readonly kind: KindName;
  readonly object?: JsonObject | undefined;
}

/** A scan also tells how Pods fare. Just after a change, they are still starting or being replaced. */
type Occasion = 'scan' | 'change';

export function asStored({ namespace, nodeName, profile }: PodRecord, details?: PodDetails): PodSubject {
  const { labels, owner, sample } = profile;
  const pod: Pod = { metadata: { ...sample.metadata, labels }, spec: { ...sample.spec, nodeName } };
  return asWritten(namespace, pod, { type: 'stored', owner }, details);
}

function asMissed(one: RuleProblem, who: string, nextStep: string): RuleProblem {
  const { message, remedy } = one.problem;
  const problem = reworded(one.problem, `${who} without the policy's patch: ${message}`);
  return { ...one, problem: { ...problem, remedy: `${remedy}; then ${nextStep}` } };
}

/** The patches that a workload's Pods lack: the webhook was down, or its policy was another, when they were made. */
function missedPatches({ environment, runner }: Pass, workload: Workload): Verdict[] {
  const pods = podsOwnedBy(new ClusterView(environment.snapshot), workload).filter(isActive);
  const bySample = new Map<Pod, RuleProblem[]>();
  const missed = new Map<string, { patch: RuleProblem; pods: number }>();
  for (const pod of pods) {
    const { sample } = pod.profile;
    const lacking = bySample.get(sample) ?? findPatches(runner, asStored(pod)).filter(isEnforcedPatch);
    bySample.set(sample, lacking);
    for (const patch of lacking)
      missed.set(problemId(patch), { patch, pods: (missed.get(problemId(patch))?.pods ?? 0) + 1 });
  }
  const { type, namespace, name, strategy } = workload;
  const restart =
    strategy === undefined || strategy.type === 'OnDelete' || type.isCustom
      ? 'let new Pods replace them'
      : `run kubectl rollout restart -n ${namespace} ${type.name.toLowerCase()}/${name}`;
  return [...missed.values()].map(({ patch, pods: affected }) => {
    const who = `${affected} of ${count(pods.length, 'Pod')} ${affected === 1 ? 'runs' : 'run'}`;
    // A Pod's containers and volumes need not be where its template has them.
    return { ...verdictOn(asMissed(patch, who, restart), false), path: type.paths.template };
  });
}

/** It is judged as if it were created today, by itself, with the room that its own Pods hold counted as free. */
function storedWorkload(
  workload: Workload,
  object: JsonObject | undefined,
  environment: Environment,
  occasion: Occasion,
): Subject {
  const details = object ? templateDetails(workload.type, object) : notCached<PodDetails>();
  const versions = { workload, old: undefined, byController: false, detailsOf: () => details };
  return {
    name: workload.name,
    target: policyTargetOfWorkload(workload, undefined, environment),
    judge(pass) {
      if (occasion === 'change') return workload.job?.finished ? [] : judgeWorkload(pass, versions);
      const failures = inspectWorkload(pass, workload);
      if (workload.job?.finished) return failures;
      const missed = pass.environment.isWhatIf ? [] : missedPatches(pass, workload);
      const said = new Set(missed.map(problemId));
      return [...failures, ...missed, ...judgeWorkload(pass, versions).filter((one) => !said.has(problemId(one)))];
    },
  };
}

function storedPod(
  record: PodRecord,
  object: JsonObject | undefined,
  environment: Environment,
  occasion: Occasion,
): Subject {
  const { namespace, name, profile } = record;
  const { labels, owner } = profile;
  const stored = asStored(record, object ? decodeAt(object, ['spec'], podDetails) : notCached<PodDetails>());
  return {
    name,
    target: policyTargetOf({ kind: 'Pod', namespace, name, labels, owner }, undefined, environment),
    judge(pass) {
      const failures = occasion === 'scan' ? inspectPod(pass, record) : [];
      // A static Pod runs whatever the API server says.
      if (!isActive(record) || isKind(owner, NODE)) return failures;
      const patches = findPatches(pass.runner, stored).map((one) =>
        isEnforcedPatch(one) && !pass.environment.isWhatIf
          ? verdictOn(asMissed(one, 'the Pod runs', 'recreate the Pod'), false)
          : verdictOnPatch(one),
      );
      // What the defaults and patches would cure is no ground for a denial.
      const checked = pass.runner.run(checkPod(predictPod(pass, stored).subject));
      return [...failures, ...patches, ...checked.map((one) => verdictOn(one, true))];
    },
  };
}

function storedSubject(
  { kind, namespace, name, object }: Stored,
  environment: Environment,
  occasion: Occasion,
): Subject | undefined {
  const { snapshot } = environment;
  if (kind === 'Namespace') return namespaceSubject(snapshot.get(kind, '', name) ?? { name, labels: {} }, environment);
  const record = snapshot.get(kind, namespace, name);
  if (record === undefined) return undefined;
  if ('profile' in record) return storedPod(record, object, environment, occasion);
  if ('template' in record) return storedWorkload({ ...record, releases: [] }, object, environment, occasion);
  // Where whole workloads are at hand they report the keys that they miss, so their ConfigMap counts as unchanged.
  const change = {
    record,
    old: kind === 'ConfigMap' && object ? record : undefined,
    object: object ?? notCached<JsonObject>(),
  };
  return {
    name,
    target: policyTargetOf(
      { kind, namespace, name, labels: labelsOf(record), owner: undefined },
      undefined,
      environment,
    ),
    judge: ({ runner }) => runner.run(checkObject(kind, change)).map((one) => verdictOn(one, true)),
  };
}

function evaluateSubject(stored: Stored, environment: Environment, subjectOf: () => Subject | undefined): Evaluation {
  const { namespace, name, object = EMPTY_MAP } = stored;
  try {
    const subject = subjectOf();
    if (subject === undefined) return { ...NOTHING_FOUND, name };
    const { group, kind } = KINDS[stored.kind];
    return finalize({ stage: 'manifest', group, kind, namespace, object }, subject, environment);
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return { ...NOTHING_FOUND, name, malformed: { path: error.path, message: error.message } };
  }
}

/** Judges what a cluster already holds. `deny` says that the webhook would refuse to create it. */
export function evaluateStored(stored: Stored, environment: Environment): Evaluation {
  return evaluateSubject(stored, environment, () => storedSubject(stored, environment, 'scan'));
}

/** The same for an object that has just changed, less how its Pods fare. Its warnings have reads to confirm too. */
export function evaluateChanged(stored: Stored, environment: Environment): Evaluation {
  const behindWarnings: Read[] = [];
  const notingReads = (subject: Subject): Subject => ({
    ...subject,
    judge(pass): readonly Verdict[] {
      const verdicts = subject.judge(pass);
      const warnings = verdicts.filter(({ action, exception }) => action === 'warn' && exception === undefined);
      // The problems of one rule share their list.
      for (const reads of new Set(warnings.map((one) => one.reads)))
        for (const read of reads) behindWarnings.push(read);
      return verdicts;
    },
  });
  const evaluation = evaluateSubject(stored, environment, () => {
    const subject = storedSubject(stored, environment, 'change');
    return subject && notingReads(subject);
  });
  return { ...evaluation, readsToConfirm: evaluation.readsToConfirm.concat(behindWarnings) };
}
