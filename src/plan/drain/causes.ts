import { count, either, nameSome } from '../../base/wording.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { causeOfMiss, DOUBTS } from '../../rules/scheduling/autoscaler-causes.ts';
import { explain } from '../../rules/scheduling/wording.ts';
import { MOST_EXPLAINED } from '../../simulate/drain/drain-run.ts';
import type { Block, Stranding } from '../../simulate/drain/findings.ts';
import { describeBudget, useNumericMinimum, wordsOfBudget, type Selection } from './budget-causes.ts';

export interface Words {
  readonly message: string;
  readonly remedy: string;
}

export function wordsOfBlock(block: Block, selectionOf: (pdb: Pdb) => Selection): Words {
  switch (block.code) {
    case 'budget':
      return wordsOfBudget(block, selectionOf(block.pdb));
    case 'several-pdbs':
      return {
        message: `PodDisruptionBudgets ${nameSome(block.pdbs.map(({ name }) => `"${name}"`))} select the same Pod, so its eviction fails with an error`,
        remedy: 'narrow their selectors until each Pod has one',
      };
    case 'no-scale':
      return {
        message: `${describeBudget(block.pdb)} allows no eviction, as it selects Pods of ${describeObject(block.owner)}, which has no replica count`,
        remedy: `narrow its selector, or ${useNumericMinimum(block.pdb)}`,
      };
    case 'node-unreachable':
      return {
        message: "the Node's kubelet does not report, so evicted Pods stay Terminating",
        remedy: 'bring the Node back, or drain it with --skip-wait-for-delete-timeout',
      };
    case 'node-not-ready':
      return {
        message: 'the Node is not ready, and evicted Pods stay Terminating if its kubelet cannot stop them',
        remedy: 'repair the Node, or drain it with --skip-wait-for-delete-timeout',
      };
    case 'finalizer':
      return {
        message: `the drain waits until the finalizer ${nameSome(block.finalizers)} is removed`,
        remedy: 'check that the controller which owns it is running',
      };
  }
}

function ofNoNode({ why, volumes }: Extract<Stranding, { code: 'no-node' }>, namespace: string): Words {
  if (why === undefined) {
    return {
      message: `no other Node can run the Pod (only the first ${MOST_EXPLAINED} workloads are explained)`,
      remedy: 'add Nodes, or drain fewer at once',
    };
  }
  const { rejections, beyondVolumes, miss, doubt } = why;
  const { text, remedies } = explain(rejections, namespace);
  const claims = nameSome(volumes.map(({ of }) => `"${of.pvc?.name ?? of.volume}"`));
  const beyond = `${text ? beyondVolumes : count(beyondVolumes, 'Node')} cannot reach the volume of PVC ${claims}`;
  const causes = [text, beyondVolumes > 0 ? beyond : ''].filter(Boolean).join(', and ') || 'none is left';
  const growth = doubt ? { text: DOUBTS[doubt], remedy: undefined } : miss && causeOfMiss(miss);
  const ending = growth ? `, ${doubt ? '' : 'and '}${growth.text}` : '';
  const add = beyondVolumes > 0 ? 'add a Node that reaches the volume' : 'add a Node';
  const cures = text === '' && beyondVolumes > 0 ? [add, 'move the data'] : [growth?.remedy ?? add, ...remedies];
  return { message: `no other Node can run the Pod: ${causes}${ending}`, remedy: either(cures.slice(0, 2)) };
}

export function wordsOfStranding(stranding: Stranding, namespace: string): Words {
  switch (stranding.code) {
    case 'no-node':
      return ofNoNode(stranding, namespace);
    case 'quota': {
      const { quota, key } = stranding.limit;
      return {
        message: `ResourceQuota "${quota.name}" refuses the new Pod, for lack of ${formatQuantity(stranding.lacking, key)} ${key}`,
        remedy: 'raise the quota first',
      };
    }
    case 'quota-demands':
      return {
        message: `ResourceQuota "${stranding.limit.quota.name}" refuses the new Pod, which does not set ${stranding.limit.key}`,
        remedy: 'set it in the template, or add a LimitRange with a default',
      };
    case 'limit-range':
      return {
        message: `the new Pod breaks the ${stranding.bound} for ${stranding.resource} of ${stranding.source}`,
        remedy: 'change the template to fit, or relax that bound',
      };
    case 'missing':
      return { message: `the new Pod needs ${describeObject(stranding)}, which is deleted`, remedy: 'create it again' };
    case 'earlier-ordinal':
      return {
        message: `the StatefulSet creates no new Pod while "${stranding.pod}" is not ready`,
        remedy: 'repair that Pod first',
      };
    case 'node-name':
      return {
        message: `the template's nodeName sends the new Pod back to "${stranding.node}"`,
        remedy: 'remove nodeName from the template',
      };
  }
}
