import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { planPolicy, type PolicyPlanOptions } from '../../src/plan/policy/plan.ts';
import type { PolicyPlan } from '../../src/plan/policy/result.ts';
import { compilePolicy } from '../../src/policy/policy.ts';
import { policySchema } from '../../src/policy/schema.ts';
import { painter } from '../../src/report/terminal.ts';
import { deployment, sized } from '../support/objects.ts';
import { revision } from '../support/running.ts';

/** Plans for a state file with these objects. Those that name no namespace are in `default`. */
export async function planFor(objects: any[], policy: object = {}, options: Partial<PolicyPlanOptions> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'plimsoll-plan-policy-'));
  try {
    const file = join(folder, 'state.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects.flat() }));
    const chosen = { policy: compilePolicy(policySchema.parse(policy)), source: 'built-in' } as const;
    const all = { state: [file], exclude: ['kube-system'], ...options };
    const answer = await planPolicy(all, chosen, new Date('2027-01-01'), () => undefined);
    const [json, text] = ['json', 'text'].map((format) => answer.render(format, painter(false)));
    return { ...(JSON.parse(json!) as PolicyPlan), text: text!, hasTrouble: answer.hasTrouble };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function within(namespace: string, ...objects: any[]) {
  return objects.flat().map((object) => ({ ...object, metadata: { ...object.metadata, namespace } }));
}

export const TOKEN = {
  volumes: [{ name: 'kube-api-access-abcde', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } }],
  mounts: [{ name: 'kube-api-access-abcde', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }],
};

/** A Deployment with its ReplicaSet, and a Pod on each of the Nodes. `edit` does to a Pod what admission did. */
export function running(
  name: string,
  nodes: string[],
  spec: object = sized(),
  edit = (_pod: any): unknown => undefined,
) {
  const object = deployment(spec, { replicas: nodes.length }, name);
  const [set, ...pods] = revision(object, 'abc', nodes).map((one) => structuredClone(one));
  for (const pod of pods) edit(pod);
  return [object, set, ...pods];
}

export const on = (node: string, pods: number) => Array<string>(pods).fill(node);

export function unschedulable(pod: any) {
  delete pod.spec.nodeName;
  pod.status = { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] };
}

export const defaults = (requests: object, limits: object = {}) => ({
  rules: { 'resource-defaults': { requests, limits } },
});
