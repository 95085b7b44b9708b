import type { ObjectReference } from '../../kube/core/reference.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import type { QuotaLimit } from '../quota/usage.ts';
import type { WhyPending } from '../scheduler/run/scheduler-run.ts';
import type { ClaimNeed } from '../storage/volume-needs.ts';
import type { LocalVolume } from './facts.ts';

/** The workload behind some Pods, another controller, or a bare Pod. There is one object for each. */
export interface Owner extends ObjectReference {
  readonly namespace: string;
  readonly isBare: boolean;
}

/** Why an evicted Pod has no successor that runs. */
export type Stranding =
  /** `why` is left out once many workloads have been explained. */
  | { readonly code: 'no-node'; readonly why: WhyPending | undefined; readonly volumes: readonly ClaimNeed[] }
  | { readonly code: 'quota'; readonly limit: QuotaLimit; readonly lacking: bigint }
  | { readonly code: 'quota-demands'; readonly limit: QuotaLimit }
  | { readonly code: 'limit-range'; readonly source: string; readonly bound: string; readonly resource: string }
  | { readonly code: 'missing'; readonly kind: string; readonly name: string }
  /** A StatefulSet makes no Pod while one with a lower ordinal is not ready. */
  | { readonly code: 'earlier-ordinal'; readonly pod: string }
  | { readonly code: 'node-name'; readonly node: string };

/** Why a Pod does not leave its Node. */
export type Block =
  | { readonly code: 'several-pdbs'; readonly pdbs: readonly Pdb[] }
  /** It is counted against replicas, and this owner has none. */
  | { readonly code: 'no-scale'; readonly pdb: Pdb; readonly owner: Owner }
  | {
      readonly code: 'budget';
      readonly pdb: Pdb;
      readonly healthy: number;
      /** Undefined where it has nothing to measure by. */
      readonly required: number | undefined;
      readonly healthyBefore: number;
      readonly isPodReady: boolean;
    }
  | { readonly code: 'node-unreachable' | 'node-not-ready' }
  | { readonly code: 'finalizer'; readonly finalizers: readonly string[] };

export type Effect =
  | { readonly type: 'blocked'; readonly block: Block }
  | { readonly type: 'stranded'; readonly stranding: Stranding; readonly endsWithStep: boolean }
  | { readonly type: 'down'; readonly isForGood: boolean }
  /** No Pod takes its place. */
  | { readonly type: 'lost'; readonly cause: 'no-controller' | 'job-fails' }
  | { readonly type: 'local-data'; readonly volumes: readonly LocalVolume[] }
  | { readonly type: 'preempted' | 'new-node' | 'returns' };

/** What the drain does to some Pods of one owner. */
export interface Finding {
  readonly effect: Effect;
  readonly owner: Owner;
  /** The names that the Pods have now. */
  readonly pods: ReadonlySet<string>;
  /** The Nodes during whose drain it happens. */
  readonly nodes: ReadonlySet<string>;
  /** False where something that is not known may yet prevent it. */
  readonly isCertain: boolean;
}

function kindOf(effect: Effect): string {
  if (effect.type === 'blocked') return `blocked ${effect.block.code}`;
  return effect.type === 'stranded' ? `stranded ${effect.stranding.code}` : effect.type;
}

interface Entry extends Finding {
  effect: Effect;
  readonly pods: Set<string>;
  readonly nodes: Set<string>;
}

/** One finding for each owner and kind of effect. It keeps the details of the first. */
export class Findings {
  readonly #byOwner = new Map<Owner, Map<string, Entry>>();

  /** The one that says the same of the same owner. */
  like({ owner, effect }: Finding): Finding | undefined {
    return this.#byOwner.get(owner)?.get(kindOf(effect));
  }

  add(effect: Effect, owner: Owner, at: { readonly pod: string; readonly node: string }, isCertain = true): void {
    const ofOwner = this.#byOwner.get(owner) ?? new Map<string, Entry>();
    const entry = ofOwner.get(kindOf(effect)) ?? { effect, owner, pods: new Set(), nodes: new Set(), isCertain };
    entry.pods.add(at.pod);
    entry.nodes.add(at.node);
    this.#byOwner.set(owner, ofOwner.set(kindOf(effect), entry));
  }

  /** Replaces the details of a finding that exists. */
  amend(effect: Effect, owner: Owner): void {
    const entry = this.#byOwner.get(owner)?.get(kindOf(effect));
    if (entry !== undefined) entry.effect = effect;
  }

  all(): Finding[] {
    return [...this.#byOwner.values()].flatMap((ofOwner) => [...ofOwner.values()]);
  }
}
