import { join } from 'node:path';
import { planQuota, type QuotaOptions } from '../../../src/plan/quota/plan.ts';
import { renderJson } from '../../../src/plan/quota/render.ts';
import { parsePolicy } from '../../../src/policy-file/load.ts';
import { defaultPolicy } from '../../../src/policy/policy.ts';
import { pod, sized, workload } from '../../support/objects.ts';
import { folderWith } from '../../yaml/folder.ts';

interface Given extends Partial<Omit<QuotaOptions, 'state'>> {
  manifests?: object[];
  state?: object[];
  policy?: object;
}

export const listOf = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

/** The JSON of a plan from files, with no headroom, and shorthands for its main quota. */
export async function plan({ manifests, state, policy, ...options }: Given) {
  const folder = folderWith({ 'app.json': listOf(manifests ?? []), 'state.json': listOf(state ?? []) });
  const written = JSON.stringify({ apiVersion: 'plimsoll.dev/v1', kind: 'Policy', ...policy });
  const chosen = policy
    ? ({ policy: parsePolicy(written, 'policy'), source: 'file' } as const)
    : ({ policy: defaultPolicy(), source: 'built-in' } as const);
  const all = { headroom: 0, state: state && [join(folder, 'state.json')], ...options };
  const paths = manifests ? [join(folder, 'app.json')] : [];
  const json = JSON.parse(renderJson(await planQuota(paths, all, chosen, new Date(), () => {})));
  const [{ needs, proposed }] = json.quotas;
  return {
    ...json,
    proposed,
    /** Today, rollout, autoscaled, CronJobs and peak. */
    row: (key = 'requests.cpu') => Object.values<any>(needs).map(({ total }) => total[key]),
    drivers: (stage: string) => needs[stage].drivers.map(({ name }: any) => name),
    defaults: json.objects.find(({ kind }: any) => kind === 'LimitRange')?.spec.limits[0],
    codes: json.problems.map(({ code }: any) => code),
  };
}

export const cpu = (amount: string | number) => sized({ requests: { cpu: amount, memory: '10Mi' } });

export const app = (name: string, amount: string | number, fields: object = {}, kind = 'Deployment') =>
  workload(kind, cpu(amount), fields, name);

export function hpa({ apiVersion, kind, metadata: { name } }: any, maxReplicas: number, minReplicas = 1) {
  const spec = { scaleTargetRef: { apiVersion, kind, name }, minReplicas, maxReplicas };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name }, spec };
}

export function ownedBy({ apiVersion, kind, metadata: { name } }: any) {
  return { ownerReferences: [{ apiVersion, kind, name, controller: true }] };
}

/** A Deployment as a cluster holds it, with its ReplicaSet and Pods. */
export function running(deployment: any, podSpec = deployment.spec.template.spec) {
  const { metadata, spec } = deployment;
  const set = { ...deployment, kind: 'ReplicaSet', metadata: { name: `${metadata.name}-1`, ...ownedBy(deployment) } };
  const pods = Array.from({ length: spec.replicas }, (_, index) =>
    pod(podSpec, { name: `${metadata.name}-1-${index}`, labels: spec.template.metadata.labels, ...ownedBy(set) }),
  );
  return [deployment, set, ...pods];
}
