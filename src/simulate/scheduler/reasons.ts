import type { Named } from '../../kube/core/metadata.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import type { Requirement } from '../../kube/core/selector.ts';
import type { Node, Taint } from '../../kube/objects/node.ts';
import type { HostPort } from '../../kube/pod/host-ports.ts';
import type { PodAffinityTerm } from '../../kube/pod/placement.ts';

/** The first requirement of a node affinity term that a Node does not meet. An empty term has none. */
export type UnmetRequirement =
  { readonly of: 'label' | 'name'; readonly requirement: Requirement } | { readonly of: 'empty-term' };

/** Why a Pod does not select a Node. */
export type Mismatch =
  | { readonly by: 'nodeSelector'; readonly key: string; readonly value: string }
  | { readonly by: 'nodeAffinity'; readonly terms: readonly UnmetRequirement[] };

/** Why a Node does not take a Pod. An `index` is the place of the term or constraint in the Pod's spec. */
export type Reason =
  | { readonly code: 'unselected'; readonly mismatch: Mismatch }
  | { readonly code: 'cordoned'; readonly mismatch: Mismatch | undefined }
  | { readonly code: 'taint'; readonly taints: readonly [Taint, ...Taint[]]; readonly mismatch: Mismatch | undefined }
  | { readonly code: 'too-many-pods' }
  | {
      readonly code: 'insufficient';
      readonly resource: string;
      readonly requested: Milli;
      /** Whether the Nodes are too small, or too full. */
      readonly measure: 'allocatable' | 'unrequested';
      /** The most that any of them has. */
      readonly most: Milli;
    }
  | { readonly code: 'host-port'; readonly port: HostPort }
  | { readonly code: 'anti-affinity'; readonly index: number; readonly term: PodAffinityTerm }
  | { readonly code: 'existing-anti-affinity'; readonly topologyKey: string; readonly example: Named }
  | {
      readonly code: 'pod-affinity';
      readonly index: number;
      readonly term: PodAffinityTerm;
      readonly matchesNoPod: boolean;
    }
  | { readonly code: 'other-domain'; readonly topologyKeys: readonly string[] }
  | {
      readonly code: 'no-topology-label';
      readonly of: 'pod-affinity' | 'spread';
      readonly index: number;
      readonly topologyKey: string;
    }
  | {
      readonly code: 'max-skew';
      readonly index: number;
      readonly topologyKey: string;
      readonly maxSkew: number;
      readonly minDomains: number;
      readonly domains: number;
      /** How many would count under `nodeTaintsPolicy: Honor`. */
      readonly toleratedDomains: number;
    };

/** The Nodes that reject a Pod for one reason. */
export interface Rejection {
  readonly reason: Reason;
  readonly nodes: number;
  /** The name of one of them, where they were counted one by one. */
  readonly example?: string;
}

/** Counts Nodes by reason. Equal reasons count together if they are one object, or are given the same `key`. */
export class RejectionCounter {
  readonly #counted = new Map<unknown, Rejection>();

  add(reason: Reason, node: Node, key: unknown = reason): void {
    const known = this.#counted.get(key) ?? { reason, nodes: 0, example: node.name };
    this.#counted.set(key, { ...known, nodes: known.nodes + 1 });
  }

  get rejections(): Rejection[] {
    return [...this.#counted.values()];
  }
}
