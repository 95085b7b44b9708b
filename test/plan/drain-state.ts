import { identify } from '../../src/kube/core/identity.ts';
import { drainPlanOf } from '../../src/plan/drain/plan.ts';
import type { Entry } from '../../src/plan/drain/result.ts';
import { DrainFacts } from '../../src/simulate/drain/facts.ts';
import { kindNameOf } from '../../src/snapshot/kinds.ts';
import { stateOf } from '../rules/cases.ts';
import { controlledBy, requesting, revision, runningPod } from '../support/running.ts';

export const HOST = 'kubernetes.io/hostname';
export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

function workload(kind: string, name: string, spec: object, more: object): any {
  const labels = { app: name };
  const template = { metadata: { labels }, spec };
  const apiVersion = kind === 'Job' ? 'batch/v1' : 'apps/v1';
  return { apiVersion, kind, metadata: { name }, spec: { selector: { matchLabels: labels }, template, ...more } };
}

/** The Deployment, its ReplicaSet, and a Pod on each of the Nodes. */
export function deployment(name: string, nodeNames: string[], spec: object = requesting(1)): any[] {
  const top = workload('Deployment', name, spec, { replicas: nodeNames.length });
  return [top, ...revision(top, 'v1', nodeNames)];
}

/** A workload that owns its Pods itself, and then these. */
export function controller(kind: string, name: string, nodeNames: string[], more = {}, spec: object = requesting(1)) {
  const top = workload(kind, name, spec, { [kind === 'Job' ? 'parallelism' : 'replicas']: nodeNames.length, ...more });
  const metadata = { labels: { app: name }, ...controlledBy(top) };
  return [top, ...nodeNames.map((at, index) => runningPod(`${name}-${index}`, at, spec, metadata))];
}

export function pdb(app: string, setting: object, name = app): any {
  const spec = { selector: { matchLabels: { app } }, ...setting };
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name }, spec };
}

/** The objects, with these Pods in a phase and not ready. */
export function withPhase(objects: any[], phase: string, ...names: string[]) {
  return objects.map((one) => (names.includes(one.metadata.name) ? { ...one, status: { phase } } : one));
}

export function planOf(objects: any[], names: string[], each = false) {
  const facts = new DrainFacts();
  for (const object of objects) {
    const { group, kind } = identify(object, 'default');
    const kindName = kindNameOf(group, kind);
    if (kindName) facts.note(kindName, object);
  }
  const { snapshot } = stateOf(objects);
  return drainPlanOf({ names, each }, { snapshot, defaultNamespace: 'default', source: 'the state', notes: [] }, facts);
}

/** `web: budget`, with a question mark unless it is certain. */
export function causes(entries: readonly Entry[]) {
  return entries.map(({ name, cause, certain }) => `${name}: ${cause}${certain ? '' : '?'}`);
}
