import { EMPTY_LIST } from '../../base/decode.ts';
import { oncePerKey, oncePerObject } from '../../base/memo.ts';
import { boundViolations } from '../../kube/admission/bound-violations.ts';
import { chargeOf, type PodCharge } from '../../kube/admission/quota.ts';
import { REPLICA_SET } from '../../kube/core/reference.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { serviceAccountOf, type PodSpec } from '../../kube/pod/pod.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import { isScalable, similarTypeOf, usesReplicaSets, WORKLOAD_TYPES } from '../../kube/workload/types.ts';
import { hasTemplate, type Workload } from '../../kube/workload/workload.ts';
import type { PodProfile, PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { heldBackOf } from '../controller/rollout.ts';
import { selectsTemplate } from '../disruption/members.ts';
import { unspecifiedValues } from '../quota/pod-admission.ts';
import { limitsIn, type QuotaLimit } from '../quota/usage.ts';
import { profileWith } from '../scheduler/run/demand.ts';
import { PodClaims, type PodClaim } from '../storage/pod-claims.ts';
import { volumeNeedsOf, type ClaimNeed } from '../storage/volume-needs.ts';
import type { Census } from './census.ts';
import type { DrainFacts } from './facts.ts';
import type { Stranding } from './findings.ts';

/** The Pod that a controller makes in place of one that is evicted. */
export interface Successor {
  readonly spec: PodSpec;
  readonly charge: PodCharge;
  readonly volumes: readonly ClaimNeed[];
  /** What it becomes on a Node. */
  readonly state: PodRecord['state'];
  /** What it becomes if the old Pod's trouble lies in what it keeps: its name and its volumes. */
  readonly worstState: PodRecord['state'];
  /** Why it is never made or never scheduled, whatever room there is. */
  readonly obstacle: Stranding | undefined;
  /** The Pod's own controller, where it is a workload that we have. */
  readonly controller: Workload | undefined;
  /** Those that select the old Pod by a label that is not in the template. */
  readonly doubtfulPdbs: readonly Pdb[];
  /** Whether the volume of one of its claims is not known. */
  readonly hasUnknownVolume: boolean;
}

export interface DrainContext {
  readonly cluster: ClusterView;
  readonly facts: DrainFacts;
  /** The spec that a workload's template gives today. `stored` is that of the Pod which it replaces. */
  specOf(workload: Workload, stored: PodSpec): PodSpec;
}

/** Of one controller. More would not change who gets the quota. */
const MOST_MISSING = 100;

function isOrdinal({ profile }: PodRecord): boolean {
  return similarTypeOf(profile.owner)?.identity === 'ordinal';
}

/** The number at the end of a StatefulSet's Pod's name. */
export function ordinalOf({ name }: PodRecord): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

/** How many Pods a controller wants. */
export function wantedBy({ deleting, paused, replicas = 0, job }: Workload): number {
  if (deleting || (job && paused)) return 0;
  return job ? podsAtOnce(job, replicas) : replicas;
}

/** Works out successors as they are asked for, once for all the Pods that have the same. */
export class Successors {
  readonly #context: DrainContext;
  readonly #census: Census;
  readonly #known = new Map<PodProfile | PodRecord, Successor>();
  readonly #specs = new Map<Workload, PodSpec>();
  readonly #chargeOf = oncePerObject((spec: PodSpec) => chargeOf(spec));
  readonly limitsIn = oncePerKey(String, (namespace: string): readonly QuotaLimit[] =>
    limitsIn(namespace, { cluster: this.#context.cluster, podOf: ({ template }) => template }),
  );

  constructor(context: DrainContext, census: Census) {
    this.#context = context;
    this.#census = census;
  }

  /** For a Pod as it was before the drain. */
  of(pod: PodRecord): Successor {
    const key = isOrdinal(pod) ? pod : pod.profile;
    let successor = this.#known.get(key);
    if (successor === undefined) this.#known.set(key, (successor = this.#derive(pod)));
    return successor;
  }

  all(): Iterable<Successor> {
    return this.#known.values();
  }

  /** The Pods that controllers lack already. They wait for the same quota as the successors do. */
  readonly missingIn = oncePerKey(String, (namespace: string): readonly PodCharge[] => {
    const types = WORKLOAD_TYPES.filter((type) => isScalable(type) && !usesReplicaSets(type));
    const controllers = types.flatMap(({ name }) => this.#context.cluster.forHint(name).list(namespace));
    return controllers.flatMap((controller) => {
      const missing = wantedBy(controller) - this.#census.staffOfController(controller).active;
      if (missing <= 0 || !hasTemplate(controller)) return [];
      const charge = this.#chargeOf(this.#context.specOf(controller, controller.template.spec));
      return Array.from({ length: Math.min(missing, MOST_MISSING) }, () => charge);
    });
  });

  #specOf(pod: PodRecord, source: Workload | undefined): PodSpec {
    const { spec: stored } = pod.profile.sample;
    // A partition keeps the lower ordinals at the revision that they have.
    if (source === undefined || ordinalOf(pod) - source.firstOrdinal < heldBackOf(source, Infinity)) return stored;
    let spec = this.#specs.get(source);
    if (spec === undefined) this.#specs.set(source, (spec = this.#context.specOf(source, stored)));
    return spec;
  }

  #claimsOf(pod: PodRecord, spec: PodSpec, workload: Workload | undefined): PodClaim[] {
    const { cluster, facts } = this.#context;
    const own = facts.ofPod(pod).claims;
    const volumes = workload ? spec.volumes : [...spec.volumes.filter((one) => !one.persistentVolumeClaim), ...own];
    const hasClaims = volumes.some((one) => one.persistentVolumeClaim ?? one.ephemeral);
    if (!hasClaims && !workload?.volumeClaimTemplates.length) return [];
    const finder = new PodClaims({ namespace: pod.namespace, spec: { ...spec, volumes }, workload }, cluster);
    return [...finder.ofSpec(), ...finder.ofTemplates(pod.name)];
  }

  #obstacleOf(namespace: string, spec: PodSpec, claims: readonly PodClaim[]): Stranding | undefined {
    const { cluster } = this.#context;
    const [account, { priorityClassName = '', runtimeClassName = '' }] = [serviceAccountOf(spec), spec];
    const references = [
      ['ServiceAccount', namespace, account === 'default' ? '' : account],
      ['PriorityClass', '', priorityClassName.startsWith('system-') ? '' : priorityClassName],
      ['RuntimeClass', '', runtimeClassName],
    ] as const;
    for (const [kind, within, name] of references) {
      if (name && cluster.coverage(kind) === 'complete' && !cluster.forHint(kind).get(within, name))
        return { code: 'missing', kind, name };
    }
    const ranges = cluster.forHint('LimitRange').list(namespace);
    const [violation] = boundViolations(
      spec,
      ranges.flatMap(({ bounds }) => bounds),
    );
    if (violation !== undefined)
      return {
        code: 'limit-range',
        source: violation.bounds.source,
        bound: violation.bound,
        resource: violation.resource,
      };
    const limits = this.limitsIn(namespace);
    const [unspecified] = limits.length > 0 ? unspecifiedValues(limits, spec, this.#chargeOf(spec)) : [];
    if (unspecified !== undefined) return { code: 'quota-demands', limit: unspecified.limit };
    // A claim that has been deleted lasts only as long as the Pods that use it.
    const gone = claims.find(({ source, pvc }) => source === 'pvc' && pvc?.deleting)?.pvc;
    return gone && { code: 'missing', kind: 'PersistentVolumeClaim', name: gone.name };
  }

  /** A template none of whose Pods is ready gives no ready Pod, unless their Node or the lack of one is to blame. */
  #stateOf({ namespace, profile: { owner }, nodeName, state }: PodRecord): PodRecord['state'] {
    if (nodeName === undefined || this.#context.facts.readinessOf(nodeName) !== 'True') return 'ready';
    return owner && this.#census.staffOfController({ ...owner, namespace }).ready > 0 ? 'ready' : state;
  }

  #derive(pod: PodRecord): Successor {
    const { namespace, profile } = pod;
    const controller = profile.owner && this.#census.workloadOf({ ...profile.owner, namespace });
    // State files often leave the ReplicaSets out.
    const isOfReplicaSet = profile.owner?.kind === REPLICA_SET.kind;
    const found = controller ?? (isOfReplicaSet ? this.#census.workloadOf(this.#census.ownerOf(pod)) : undefined);
    const source = found && hasTemplate(found) && pod.nodeName !== undefined ? found : undefined;
    const spec = this.#specOf(pod, source);
    const claims = this.#claimsOf(pod, spec, source);
    const pdbs = this.#census.pdbsOf(pod);
    const state = this.#stateOf(pod);
    return {
      spec,
      charge: profileWith(spec, pod).charge,
      volumes: claims.length > 0 ? volumeNeedsOf(claims) : EMPTY_LIST,
      state,
      worstState: isOrdinal(pod) && pod.state === 'unready' ? pod.state : state,
      obstacle: this.#obstacleOf(namespace, spec, claims),
      controller,
      doubtfulPdbs: source && pdbs.length > 0 ? pdbs.filter((pdb) => !selectsTemplate(pdb, source)) : EMPTY_LIST,
      hasUnknownVolume:
        claims.some(({ binding }) => binding.state === 'unknown') ||
        claims.filter(({ pvc }) => pvc).length < this.#context.facts.ofPod(pod).claims.length,
    };
  }
}
