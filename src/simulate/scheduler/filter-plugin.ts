import type { Node } from '../../kube/objects/node.ts';
import type { FeasibleNodes } from './feasible-nodes.ts';
import type { PodGroup, SchedulingView } from './pod-group.ts';
import type { Reason } from './reasons.ts';

/** One of the scheduler's filters that depend on other Pods, during one attempt to place a group. */
export interface Filter {
  reject(node: Node): Reason | undefined;
  /** Takes note of one of the group's Pods. */
  reserve?(node: Node): void;
}

/** What a plugin has worked out ahead for one group, as in the scheduler's PreFilter. */
export interface PreparedFilter {
  /** Whether a Pod placed on one Node changes what other Nodes accept. */
  readonly couplesNodes?: boolean;
  /** Where the first Pod may go anywhere and the rest must follow it: the key whose value they will share. */
  readonly sharedTopologyKey?: string | undefined;
  start(): Filter;
}

/** Which Nodes and domains count for a topology spread. */
export type SpreadScope = Pick<FeasibleNodes, 'countsFor' | 'domainCount'>;

/** Gives nothing where it has no bearing on the group. */
export type FilterPlugin = (pods: PodGroup, cluster: SchedulingView, scope: SpreadScope) => PreparedFilter[];

export function firstRejection(filters: readonly Filter[], node: Node): Reason | undefined {
  for (const filter of filters) {
    const reason = filter.reject(node);
    if (reason !== undefined) return reason;
  }
  return undefined;
}
