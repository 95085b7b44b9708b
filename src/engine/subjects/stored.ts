import { decodeAt, EMPTY_MAP, MalformedError, type JsonObject } from '../../base/decode.ts';
import type { Named } from '../../kube/core/metadata.ts';
import { podDetails } from '../../kube/pod/details.ts';
import type { Pod } from '../../kube/pod/pod.ts';
import { isWorkloadKind, templateDetails, templatePath, type Workload } from '../../kube/workload/workload.ts';
import type { PodSubject } from '../../rules/rule.ts';
import { count } from '../../base/wording.ts';
import { KINDS, labelsOf, type KindName } from '../../snapshot/kinds.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { podsOwnedBy } from '../../snapshot/workloads.ts';
import { finalize, type Subject } from '../finalize.ts';
import { NOTHING_FOUND, type Environment, type Evaluation } from '../evaluation.ts';
import { checkPod, type RuleRunner, type RuleProblem } from '../rule-runner.ts';
import { inspectPod, inspectWorkload, namespaceMatter } from './runtime.ts';
import { checkObject } from './object.ts';
import { identityOf, ruleOn, type Verdict } from '../verdict.ts';
import { locate, locateWorkload } from '../policy-target.ts';
import { judgeWorkload } from './workload.ts';

/** An object that the snapshot holds. Without `object`, the rules see only what its record keeps. */
export interface Stored extends Named {
  readonly kind: KindName;
  readonly object?: JsonObject | undefined;
}

function subjectOf({ namespace, nodeName, profile }: PodRecord): PodSubject {
  const { labels, owner, sample } = profile;
  const spec = { ...sample.spec, nodeName };
  const pod: Pod = { metadata: { ...sample.metadata, labels }, spec };
  return { namespace, pod, written: pod, owner, isStored: true, isCharged: true };
}

function isEnforcedPatch({ setting, problem }: RuleProblem): boolean {
  return setting.mode === 'enforce' && problem.edits !== undefined;
}

function asMissed(raised: RuleProblem, who: string, remedy: string): RuleProblem {
  const { problem } = raised;
  const message = `${who} without the policy's patch: ${problem.message}`;
  return { ...raised, problem: { ...problem, key: problem.key ?? problem.message, message, remedy } };
}

/** The patches that a workload's Pods lack: the webhook was down, or its policy was another, when they were made. */
function missedBy(hearing: RuleRunner, workload: Workload): Verdict[] {
  const pods = podsOwnedBy(new ClusterView(hearing.environment.snapshot), workload).filter(isActive);
  const bySample = new Map<Pod, RuleProblem[]>();
  const missed = new Map<string, { raised: RuleProblem; pods: number }>();
  for (const pod of pods) {
    const { sample } = pod.profile;
    const lacking =
      bySample.get(sample) ?? hearing.patch({ ...subjectOf(pod), fromController: true }).filter(isEnforcedPatch);
    bySample.set(sample, lacking);
    for (const raised of lacking) {
      missed.set(identityOf(raised), { raised, pods: (missed.get(identityOf(raised))?.pods ?? 0) + 1 });
    }
  }
  const { kind, namespace, name, strategy: rollout } = workload;
  const restart =
    rollout === undefined || rollout.type === 'OnDelete'
      ? 'let new Pods replace them'
      : `run kubectl rollout restart -n ${namespace} ${kind.toLowerCase()}/${name}`;
  return [...missed.values()].map(({ raised, pods: struck }) => {
    const who = `${struck} of ${count(pods.length, 'Pod')} ${struck === 1 ? 'runs' : 'run'}`;
    const remedy = `${raised.problem.remedy}; then ${restart}`;
    // A Pod's containers and volumes need not be where its template has them.
    return { ...ruleOn(asMissed(raised, who, remedy), [], false), path: templatePath(kind) };
  });
}

/** It is judged as if it were created today, with the room that its own Pods hold counted as free. */
function workloadMatter(workload: Workload, object: JsonObject | undefined, environment: Environment): Subject {
  const details = object && templateDetails(workload.kind, object);
  const versions = { workload, old: undefined, fromController: false, detailsOf: () => details };
  return {
    name: workload.name,
    located: locateWorkload(workload, undefined, environment),
    judge(hearing) {
      const failures = inspectWorkload(hearing, workload);
      if (workload.job?.finished) return failures;
      const missed = missedBy(hearing, workload);
      const said = new Set(missed.map(identityOf));
      return [...failures, ...missed, ...judgeWorkload(hearing, versions).filter((one) => !said.has(identityOf(one)))];
    },
  };
}

function podMatter(record: PodRecord, object: JsonObject | undefined, environment: Environment): Subject {
  const { namespace, name, profile } = record;
  const { labels, owner } = profile;
  const stored = subjectOf(record);
  const details = object && decodeAt(object, ['spec'], podDetails);
  return {
    name,
    located: locate({ kind: 'Pod', namespace, name, labels, owner }, undefined, environment),
    judge(hearing) {
      const failures = inspectPod(hearing, record);
      // A static Pod runs whatever the API server says.
      if (!isActive(record) || owner?.kind === 'Node') return failures;
      const patches = hearing
        .patch(stored)
        .map((one) =>
          isEnforcedPatch(one) ? asMissed(one, 'the Pod runs', `${one.problem.remedy}; then recreate the Pod`) : one,
        );
      // What the defaults and patches would cure is no ground for a denial.
      const { pod } = hearing.predict(stored.pod, undefined, { owner, isStored: true }).subject;
      const checked = hearing.ask(checkPod({ ...stored, pod, details }));
      return [
        ...failures,
        ...patches.map((one) => ruleOn(one, [], false)),
        ...checked.map((one) => ruleOn(one, [], true)),
      ];
    },
  };
}

function matterOf({ kind, namespace, name, object }: Stored, environment: Environment): Subject | undefined {
  const { snapshot } = environment;
  if (kind === 'Pod') {
    const pod = snapshot.get(kind, namespace, name);
    return pod && podMatter(pod, object, environment);
  }
  if (isWorkloadKind(kind)) {
    const workload = snapshot.get(kind, namespace, name);
    return workload && workloadMatter(workload, object, environment);
  }
  if (kind === 'Namespace') return namespaceMatter(snapshot.get(kind, '', name) ?? { name, labels: {} }, environment);
  const record = snapshot.get(kind, namespace, name);
  if (record === undefined) return undefined;
  const labels = labelsOf(record);
  // Where whole workloads are at hand they report the keys that they miss, so their ConfigMap counts as unchanged.
  const change = { record, old: kind === 'ConfigMap' && object ? record : undefined, object: object ?? EMPTY_MAP };
  return {
    name,
    located: locate({ kind, namespace, name, labels, owner: undefined }, undefined, environment),
    judge: (hearing) => hearing.ask(checkObject(kind, change)).map((one) => ruleOn(one, [], true)),
  };
}

/** Judges what a cluster already holds. `deny` says that the webhook would refuse to create it. */
export function evaluateStored(stored: Stored, environment: Environment): Evaluation {
  const { kind, namespace, name, object = EMPTY_MAP } = stored;
  try {
    const matter = matterOf(stored, environment);
    if (matter === undefined) return { ...NOTHING_FOUND, name };
    return finalize({ stage: 'manifest', group: KINDS[kind].group, kind, namespace, object }, matter, environment);
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return { ...NOTHING_FOUND, name, malformed: { path: error.path, message: error.message } };
  }
}
