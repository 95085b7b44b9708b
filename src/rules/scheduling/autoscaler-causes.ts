import { count, nameSome } from '../../base/wording.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import type { Requirement } from '../../kube/core/selector.ts';
import { NODES } from '../../kube/objects/node-pool.ts';
import type { Autoscaler, Doubt, Miss, Obstacle } from '../../simulate/scheduler/autoscalers/growth.ts';
import { describeTaint, remedyForTaints } from './taints.ts';

/** Why the autoscaler that comes closest does not help, in words. */
export interface AutoscalerCause {
  /** A whole clause: `NodePool "general" is not ready`. */
  readonly text: string;
  readonly remedy: string | undefined;
}

export const DOUBTS: Readonly<Record<Doubt, string>> = {
  'empty-node-group': "unless one of Cluster Autoscaler's empty node groups fits",
  'new-node-group': 'unless GKE makes a node pool for it',
  'fargate-profile': 'unless a Fargate profile selects it',
};

const MAX_VALUES = 4;

function describeAutoscaler(autoscaler: Autoscaler): string {
  if (autoscaler.type === 'NodePool') return `NodePool "${autoscaler.name}"`;
  return autoscaler.type === 'autopilot' ? 'GKE Autopilot' : 'Cluster Autoscaler';
}

export function describeRequirement({ key, operator, values = [] }: Requirement): string {
  const some = [...values.slice(0, MAX_VALUES), ...(values.length > MAX_VALUES ? ['...'] : [])].join('|');
  return operator === 'In' ? `${key}=${some}` : `${key} ${operator} ${some}`.trim();
}

function unlabelled({ key, allowed }: Extract<Obstacle, { code: 'label' }>, autoscaler: Autoscaler): AutoscalerCause {
  const who = describeAutoscaler(autoscaler);
  if (allowed.length > 0) {
    const text = `${who} only adds Nodes with ${nameSome(allowed.map(describeRequirement))}`;
    return { text, remedy: 'add a NodePool that fits' };
  }
  const remedy =
    autoscaler.type === 'NodePool' ? `add the label to ${who}` : `also tolerate ${key} to get Nodes with it`;
  return { text: `${who} does not set the label ${key}`, remedy };
}

function atLimit({ resource, limit, used }: Extract<Obstacle, { code: 'limit' }>, who: string): AutoscalerCause {
  const [some, all] = [used, limit].map((amount) => formatQuantity(amount, resource));
  return {
    text: `${who} has used ${some} of its limit of ${all} ${resource === NODES ? 'Nodes' : resource}`,
    remedy: `raise limits.${resource} of ${who}`,
  };
}

export function causeOfMiss({ autoscaler, obstacle }: Miss): AutoscalerCause {
  const who = describeAutoscaler(autoscaler);
  switch (obstacle.code) {
    case 'label':
      return unlabelled(obstacle, autoscaler);
    case 'taint':
      return {
        text: `${who} has the taint ${describeTaint(obstacle.taints[0])}`,
        remedy: remedyForTaints(obstacle.taints),
      };
    case 'no-gpu':
      return {
        text: `${who} adds no Node with a GPU under its ${obstacle.key}`,
        remedy: `allow machines with a GPU in ${who}`,
      };
    case 'too-small':
      return {
        text: `${who} adds Nodes of at most ${formatQuantity(obstacle.most, obstacle.resource)} ${obstacle.resource}`,
        remedy: `allow larger Nodes in ${who}`,
      };
    case 'static':
      return {
        text: `${who} has a fixed size of ${count(obstacle.replicas, 'Node')}`,
        remedy: `raise the replicas of ${who}`,
      };
    case 'not-ready':
      return { text: `${who} is not ready`, remedy: `fix what the conditions of ${who} report` };
    case 'limit':
      return atLimit(obstacle, who);
    case 'max-size':
      return {
        text: `${who} may add ${obstacle.headroom === 0 ? 'no more Nodes' : `only ${count(obstacle.headroom, 'Node')}`}`,
        remedy: 'raise the maximum size of a node group',
      };
    case 'no-such-node':
      return {
        text: `more such Nodes from ${who} would not help`,
        remedy: 'add a node group that fits (one may exist with no Nodes)',
      };
    case 'same-domains':
      return { text: `more Nodes from ${who} would not help`, remedy: undefined };
  }
}
