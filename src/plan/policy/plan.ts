import { own } from '../../base/decode.ts';
import { InputError } from '../../base/input-error.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { printJson } from '../../report/json.ts';
import type { ChosenPolicy } from '../../report/policy.ts';
import type { About } from '../../report/report.ts';
import { describeObject, skippedLines } from '../../report/sentences.ts';
import { serviceAccountToken } from '../../rules/identity/service-account-token.ts';
import { kindsNeeded } from '../../rules/index.ts';
import { MUTATOR_KINDS } from '../../simulate/pod/other-mutators.ts';
import { QUOTA_NEEDS } from '../../simulate/quota/usage.ts';
import { signsAmong } from '../../simulate/scheduler/autoscalers/signs.ts';
import { SCHEDULING_NEEDS } from '../../simulate/scheduler/pod-group.ts';
import { STORAGE_NEEDS } from '../../simulate/storage/binding.ts';
import { AUTOSCALER_KINDS } from '../../snapshot/autoscalers.ts';
import type { KindName } from '../../snapshot/kinds.ts';
import { LayeredSnapshot } from '../../snapshot/layered.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ClusterView } from '../../snapshot/view.ts';
import type { PlanAnswer } from '../answer.ts';
import { readPlanCluster, type OnProgress, type PlanCluster, type PlanSource } from '../cluster.ts';
import { describeUnseenSidecars, hasSidecar, mayBeInjected } from '../unseen-sidecars.ts';
import { forecast } from './forecast.ts';
import { isUnseen, keyOf, makesPods, type Group } from './groups.ts';
import { verdictOn, type PolicyPlan } from './result.ts';
import { isKeptFromWebhook, scopeOf, type Scope, type ScopeOptions } from './scope.ts';
import { renderPolicyPlan } from './text.ts';
import { WrittenPods } from './written.ts';

export interface PolicyPlanOptions extends PlanSource, ScopeOptions {
  readonly poolLabel?: string | undefined;
  readonly list?: boolean | undefined;
}

/** Without these, the Pods, their room or their tokens would be guessed. */
const NEEDED: readonly KindName[] = [
  ...new Set<KindName>([
    ...WORKLOAD_KINDS,
    ...serviceAccountToken.needs,
    ...(['Node', 'ResourceQuota', 'LimitRange', 'PriorityClass', 'RuntimeClass'] as const),
    ...(['PersistentVolumeClaim', 'PersistentVolume'] as const),
  ]),
];

/** These tell of autoscalers and injectors, or only a rule that the policy enforces reads them. */
function optionalKindsFor({ enforcedRules }: ChosenPolicy['policy']): KindName[] {
  const wanted = new Set<KindName>([
    ...SCHEDULING_NEEDS,
    ...QUOTA_NEEDS,
    ...STORAGE_NEEDS,
    ...MUTATOR_KINDS,
    ...AUTOSCALER_KINDS,
    ...enforcedRules.flatMap(({ needs }) => needs),
  ]);
  return kindsNeeded().filter((kind) => wanted.has(kind) && !NEEDED.includes(kind));
}

function stateNotes(snapshot: Snapshot, { namespaces }: Scope, groups: readonly Group[]): string[] {
  const lacks = (kind: KindName): boolean => snapshot.coverage(kind) === 'unlisted';
  const mayLoseTokens = groups.some(({ replacement }) => replacement.patchedBy.has(serviceAccountToken));
  return [
    namespaces.length === 0 && 'There are no Pods or workloads to replace.',
    lacks('Node') && 'The state lists no Nodes, so the Pods were not placed.',
    lacks('Pod') &&
      groups.length > 0 &&
      'The state lists no Pods, so each workload is assumed to have all its replicas.',
    lacks('ServiceAccount') &&
      mayLoseTokens &&
      'The state lists no ServiceAccounts, so the plan assumes that none opts in to its token.',
  ].filter((note) => note !== false);
}

function scopeNotes(snapshot: Snapshot, { namespaces, others }: Scope): string[] {
  const kept = namespaces.filter((name) => isKeptFromWebhook(name, snapshot));
  const ofOthers = snapshot.coverage('Pod') === 'unlisted' ? 'are counted without the policy' : 'are not replaced';
  return [
    others.length > 0 && `The Pods of ${nameSome(others)} ${ofOthers}.`,
    kept.length > 0 && `The installed chart excludes ${nameSome(kept)} from the webhook, but this plan ignores that.`,
  ].filter((note) => note !== false);
}

function nodeNotes(snapshot: Snapshot, poolLabel: string | undefined, crowdedOut: readonly About[]): string[] {
  const nodes = snapshot.list('Node', '');
  const isUnused = (label: string): boolean => nodes.length > 0 && !nodes.some(({ labels }) => own(labels, label));
  return [
    poolLabel !== undefined && isUnused(poolLabel) && `No Node has the label "${poolLabel}" that --pool-label names.`,
    crowdedOut.length > 0 &&
      `The next run of ${nameSome(crowdedOut.map((one) => describeObject(one)))} may find no Node with room.`,
  ].filter((note) => note !== false);
}

function unknownSidecarsOf(snapshot: Snapshot, groups: readonly Group[]): About[] {
  const cluster = new ClusterView(snapshot);
  const unknown = groups.filter(
    (group) =>
      group.plan !== undefined &&
      makesPods(group) &&
      isUnseen(group, cluster) &&
      !group.replacement.enforced.some(({ pod }) => hasSidecar(pod)) &&
      mayBeInjected(group.plan.workload, cluster),
  );
  return [...new Map(unknown.map(({ about }) => [keyOf(about), about])).values()];
}

function sidecarNotes(unknown: readonly About[]): string[] {
  return unknown.length === 0 ? [] : [describeUnseenSidecars(nameSome(unknown.map((one) => describeObject(one))))];
}

function notesOn(groups: readonly Group[], { unjudgedKinds = [] }: ChosenPolicy): string[] {
  const skipped = groups.flatMap(({ about, replacement }) => replacement.skipped.map((one) => ({ ...one, ...about })));
  return [
    ...(unjudgedKinds.length > 0
      ? [`The installed Plimsoll also checks ${joinWords(unjudgedKinds)}; add --custom-workloads to include them here.`]
      : []),
    ...skippedLines({ skipped }).map((line) => `${line}.`),
  ];
}

/** Without its NodePools nothing is known of what Karpenter can add, so it is taken to add nothing. */
function withKnownNodePools(cluster: PlanCluster): PlanCluster {
  const { snapshot, notes } = cluster;
  const isKnown = new ClusterView(snapshot).coverage('NodePool') === 'complete';
  if (isKnown || !signsAmong(snapshot.nodeIndex.nodes).karpenter) return cluster;
  const layered = new LayeredSnapshot(snapshot);
  layered.setCoverage('NodePool', 'complete');
  const note = "Karpenter's NodePools are not known, so it may yet add Nodes for the Pods shown as Pending.";
  return { ...cluster, snapshot: layered, notes: [...notes, note] };
}

/** A rule that failed may have been about to patch or deny, so there is no answer. */
function refuseRuleFailures(groups: readonly Group[]): void {
  for (const { about, replacement } of groups) {
    const [error] = replacement.errors;
    if (error)
      throw new InputError(
        `[${error.rule}] failed on ${describeObject(about)}, which is a fault in Plimsoll: ${error.reason}`,
      );
  }
}

/** Throws an InputError for a cluster that cannot be read, or a namespace that it does not have. */
export async function planPolicy(
  options: PolicyPlanOptions,
  chosen: ChosenPolicy,
  now: Date,
  onProgress: OnProgress,
): Promise<PlanAnswer> {
  const policy = chosen.policy.uncapped ?? chosen.policy;
  const written = new WrittenPods();
  // The Pods of every namespace take room on the Nodes.
  const needs = {
    kinds: NEEDED,
    optionalKinds: optionalKindsFor(policy),
    namespaces: 'all',
    onObject: written.keep,
  } as const;
  const cluster = withKnownNodePools(await readPlanCluster(options, needs, onProgress));
  const { snapshot } = cluster;
  const scope = scopeOf(cluster, options);
  const question = { ...scope, written, poolLabel: options.poolLabel, listsAllPods: options.state === undefined };
  const { groups, crowdedOut, ...found } = forecast(question, { snapshot, policy, now }, onProgress);
  refuseRuleFailures(groups);
  const unknownSidecars = unknownSidecarsOf(snapshot, groups);
  const plan: PolicyPlan = {
    verdict: verdictOn(found),
    policy: { source: chosen.source, location: chosen.location, digest: chosen.policy.digest },
    ...found,
    unknownSidecars,
    notes: [
      ...cluster.notes,
      ...stateNotes(snapshot, scope, groups),
      ...scopeNotes(snapshot, scope),
      ...nodeNotes(snapshot, options.poolLabel, crowdedOut),
      ...sidecarNotes(unknownSidecars),
      ...notesOn(groups, chosen),
    ],
  };
  return {
    hasTrouble: plan.verdict !== 'fine',
    render: (format, paint) =>
      format === 'json' ? printJson(plan) : renderPolicyPlan(plan, paint, options.list ?? false),
  };
}
