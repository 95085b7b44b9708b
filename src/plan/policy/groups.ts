import { fitsAnyGlob } from '../../base/glob.ts';
import { PodPredictor } from '../../engine/pod-predictor.ts';
import {
  replacementOfPod,
  replacementOfWorkload,
  type Replacement,
  type ReplacementEnvironment,
} from '../../engine/replacement.ts';
import { isKind, NODE, ownerKey, POD, REPLICA_SET, type ObjectReference } from '../../kube/core/reference.ts';
import { WORKLOAD_KINDS, workloadTypeOf } from '../../kube/workload/types.ts';
import { hasTemplate, type Workload } from '../../kube/workload/workload.ts';
import type { About } from '../../report/report.ts';
import { planRollout, type RolloutPlan } from '../../simulate/controller/rollout.ts';
import { isActive, type PodProfile, type PodRecord } from '../../snapshot/pod-record.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { childrenOf, podsOwnedBy } from '../../snapshot/workloads.ts';
import { NeighbourSidecars } from '../neighbour-sidecars.ts';
import type { WrittenPods } from './written.ts';

/** Pods that are replaced by Pods of one kind. */
export interface Group {
  /** Whom they are reported under: their workload or their operator's object, or else the Pod itself. */
  readonly about: About;
  readonly replacement: Replacement;
  /** How many Pods are created in their place. */
  readonly wanted: number;
  /** Those that run or wait today. Where state files list no Pods, they are made up. */
  readonly current: readonly PodRecord[];
  /** Those and the ones that are on their way out. */
  readonly leaving: readonly PodRecord[];
  /** Who sends the new Pods to the API server. */
  readonly sender: 'controller' | 'operator' | 'user';
  /** Absent where the template is not known. */
  readonly plan: RolloutPlan | undefined;
}

function senderFor(owner: ObjectReference | undefined): Group['sender'] {
  if (owner === undefined) return 'user';
  const type = workloadTypeOf(owner);
  // A Rollout leaves its Pods to ReplicaSets.
  const maker = workloadTypeOf(type?.ownsPodsThrough) ?? type;
  return maker === undefined || maker.isCustom ? 'operator' : 'controller';
}

/** Whether no stored Pod tells what webhooks do to the Pods of its template. */
export function isUnseen({ plan, leaving }: Group, cluster: ClusterView): boolean {
  if (plan === undefined || leaving.some((pod) => !plan.assumed.has(pod))) return false;
  return podsOwnedBy(cluster, plan.workload).length === 0;
}

/** Finds the Pods of one namespace, and what takes their place. */
class NamespaceWalk {
  readonly groups: Group[] = [];
  readonly #namespace: string;
  readonly #environment: ReplacementEnvironment;
  readonly #written: WrittenPods;
  readonly #cluster: ClusterView;
  readonly #taken = new Set<PodRecord>();
  /** How to judge each group without stored Pods anew. */
  readonly #unseen = new Map<Group, (workload: Workload) => Replacement>();

  constructor(namespace: string, written: WrittenPods, environment: ReplacementEnvironment) {
    this.#namespace = namespace;
    this.#environment = environment;
    this.#written = written;
    this.#cluster = new ClusterView(environment.snapshot);
  }

  addWorkloads(): void {
    for (const kind of WORKLOAD_KINDS) {
      for (const workload of this.#cluster.forHint(kind).list(this.#namespace)) {
        if (this.#standsForItself(workload)) this.#addWorkload(workload);
      }
    }
  }

  #standsForItself(workload: Workload): boolean {
    const { owner, deleting, job, replicas } = workload;
    const ownerType = workloadTypeOf(owner);
    const isChild = owner && ownerType && this.#cluster.forHint(ownerType.name).get(this.#namespace, owner.name);
    // An operator may keep its past revisions as empty ReplicaSets.
    const isPastRevision = owner !== undefined && isKind(workload, REPLICA_SET) && replicas === 0;
    return (
      !deleting && !isChild && !isPastRevision && !job?.finished && !job?.isManagedElsewhere && hasTemplate(workload)
    );
  }

  #addWorkload(workload: Workload): void {
    const { type, paused, kind, namespace, name } = workload;
    const about = { kind, namespace, name };
    const details = this.#written.of(type.name, workload)?.details;
    // A CronJob's Jobs and a paused Deployment's ReplicaSets make Pods from their own templates.
    const children = type.pods === 'scheduled' || paused ? childrenOf(this.#cluster, workload) : [];
    const makers = children.filter(({ replicas, job, deleting }) => replicas !== 0 && !job?.finished && !deleting);
    const isStopped = type.pods === 'scheduled' || makers.length > 0;
    const replace = (one: Workload): Replacement => replacementOfWorkload(one, details, this.#environment);
    this.#addPlan(about, workload, replace, isStopped);
    for (const maker of makers) this.#addPlan(about, maker, (one) => ({ ...replace(one), denials: [] }), false);
  }

  #addPlan(about: About, workload: Workload, replace: (one: Workload) => Replacement, isLeftToChildren: boolean): void {
    const replacement = replace(workload);
    const { type, paused } = workload;
    const [pod = workload.template] = replacement.enforced.map((one) => one.pod);
    // The Pods that are made up for state files are those of today, so they have had no patch.
    const podOf = (other: Workload): typeof pod =>
      (other === workload && replacement.unpatched[0]?.pod) || new PodPredictor(this.#environment).podOf(other);
    const plan = planRollout({ workload, old: workload, pod }, { cluster: this.#cluster, podOf });
    const leaving = isLeftToChildren ? [] : plan.holdings.filter((one) => !this.#taken.has(one));
    for (const one of leaving) this.#taken.add(one);
    const wanted = isLeftToChildren || (paused && type.pause === 'stops-pods') ? 0 : plan.wanted;
    const sender = senderFor(workload);
    const group = { about, replacement, wanted, current: leaving.filter(isActive), leaving, sender, plan };
    this.groups.push(group);
    if (isUnseen(group, this.#cluster)) this.#unseen.set(group, replace);
  }

  /** A workload without stored Pods gets the sidecars of its neighbours. */
  addNeighboursSidecars(): void {
    if (this.#unseen.size === 0) return;
    const neighbours = new NeighbourSidecars(this.#namespace, this.#cluster);
    for (const group of this.groups) {
      const [next] = group.replacement.unpatched;
      if (group.plan && next && !this.#unseen.has(group)) neighbours.learnFrom(group.plan.workload, next.pod.spec);
    }
    for (const [index, group] of this.groups.entries()) {
      const [{ plan }, replace] = [group, this.#unseen.get(group)];
      const injected = plan && replace && neighbours.addTo(plan.workload);
      if (!injected) continue;
      const replacement = replace(injected);
      this.groups[index] = { ...group, replacement, plan: { ...plan, pod: replacement.enforced[0]?.pod ?? plan.pod } };
    }
  }

  /** Bare Pods and those of operators. Each profile is judged once, unless an exception names some of its Pods. */
  addOtherPods(): void {
    const { snapshot, policy } = this.#environment;
    const namespace = this.#namespace;
    const named = policy.exceptions.flatMap(({ names }) => (names ? [names] : []));
    const alike = new Map<PodProfile, Map<unknown, Map<string, [PodRecord, ...PodRecord[]]>>>();
    for (const pod of snapshot.list('Pod', namespace)) {
      if (!isActive(pod) || this.#taken.has(pod) || !this.#isReplaced(pod)) continue;
      const byWritten = alike.get(pod.profile) ?? new Map<unknown, Map<string, [PodRecord, ...PodRecord[]]>>();
      const written = this.#written.of('Pod', pod);
      const byName = byWritten.get(written) ?? new Map<string, [PodRecord, ...PodRecord[]]>();
      const excepted = named.map((names) => fitsAnyGlob(names, pod.name)).join();
      const pods = byName.get(excepted);
      if (pods) pods.push(pod);
      else alike.set(pod.profile, byWritten.set(written, byName.set(excepted, [pod])));
    }
    for (const byWritten of alike.values()) {
      for (const byName of byWritten.values()) for (const pods of byName.values()) this.#addPods(pods);
    }
  }

  /** A static Pod runs whatever the API server says, and a workload that is going away makes no more. */
  #isReplaced({ profile: { owner } }: PodRecord): boolean {
    const type = workloadTypeOf(owner);
    const maker = owner && type && this.#cluster.forHint(type.name).get(this.#namespace, owner.name);
    return !isKind(owner, NODE) && !(maker && (maker.deleting || maker.job?.finished));
  }

  #addPods(pods: readonly [PodRecord, ...PodRecord[]]): void {
    const [first] = pods;
    const { owner } = first.profile;
    const replacement = replacementOfPod(first, this.#written.of('Pod', first), this.#environment);
    const sender = senderFor(owner);
    for (const current of owner ? [pods] : pods.map((one): [PodRecord] => [one])) {
      const { kind, name } = owner ?? { ...POD, name: current[0].name };
      const about = { kind, namespace: this.#namespace, name };
      this.groups.push({
        about,
        replacement,
        wanted: current.length,
        current,
        leaving: current,
        sender,
        plan: undefined,
      });
    }
  }
}

export function groupsIn(namespace: string, written: WrittenPods, environment: ReplacementEnvironment): Group[] {
  const walk = new NamespaceWalk(namespace, written, environment);
  walk.addWorkloads();
  walk.addNeighboursSidecars();
  walk.addOtherPods();
  return walk.groups;
}

/** The same for the groups that are reported as one. */
export function keyOf({ kind, namespace, name }: About): string {
  return ownerKey(namespace, { group: '', kind, name });
}

/** A CronJob between runs has no Pods, but will have. */
export function makesPods({ wanted, plan }: Group): boolean {
  return wanted > 0 || (plan?.workload.type.pods === 'scheduled' && !plan.workload.paused);
}
