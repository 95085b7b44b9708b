import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { MAIN } from '../../../scripts/bundle.ts';
import { formatQuantity, parseQuantity } from '../../../src/kube/core/quantity.ts';
import { must, ref } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { run } from '../../support/processes.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { jobSpecOf, type Member, type Scenario } from './scenario.ts';

const SAVED =
  'all,quota,limitranges,pvc,controllerrevisions,scaledobjects,nodes,runtimeclasses,priorityclasses,storageclasses';
const ROLLING = new Set(['Deployment', 'StatefulSet', 'DaemonSet']);

const finalOf = ({ object, edited }: Member) => edited ?? object;
const releaseOf = ({ object: { metadata } }: Member) =>
  metadata.labels?.['app.kubernetes.io/instance'] ?? metadata.name;

/** One scenario's namespace, and what its team does there. */
export class Team {
  readonly cluster: TestCluster;
  readonly scenario: Scenario;
  readonly namespace: string;
  printed: any[] = [];

  constructor(cluster: TestCluster, scenario: Scenario, namespace: string) {
    this.cluster = cluster;
    this.scenario = scenario;
    this.namespace = namespace;
  }

  async #apply(objects: any[]) {
    for (const object of objects.filter(Boolean))
      await must(this.cluster.api.apply(object, { namespace: this.namespace }));
  }

  #manifests(version: (member: Member) => any) {
    const { members, pods } = this.scenario;
    return [...members.flatMap((member) => [version(member), member.autoscaler]).filter(Boolean), ...pods];
  }

  async #list(apiVersion: string, kind: string): Promise<any[]> {
    return (await must(this.cluster.api.list(ref(apiVersion, kind, this.namespace)))).items;
  }

  /** Admission reads a quota's status. */
  #counted() {
    return eventually(
      async () =>
        (await this.#list('v1', 'ResourceQuota')).every(({ spec, status }) =>
          Object.keys(spec.hard).every((key) => status.hard?.[key] === spec.hard[key] && key in (status.used ?? {})),
        ),
      { timeoutMs: 120_000, intervalMs: 250 },
    );
  }

  async moveIn() {
    await this.#apply(this.scenario.limitRanges);
    if (this.scenario.source !== 'manifests') await this.#apply(this.#manifests(({ object }) => object));
  }

  /** The old quotas come after the Pods, since most are too small for them. */
  async plan(policyFile: string | undefined) {
    const { source, headroom, quotas, limitRanges, members, pods } = this.scenario;
    await this.#apply(quotas);
    await this.#counted();
    const save = (name: string, text: string) => {
      const file = join(this.cluster.access.folder, `${this.namespace}-${name}.json`);
      writeFileSync(file, text);
      return file;
    };
    const live = ['--kubeconfig', this.cluster.access.kubeconfig];
    const args = ['plan', 'quota', '-n', this.namespace, '--headroom', String(headroom), '-o', 'yaml'];
    if (policyFile) args.push('--policy', policyFile);
    if (source === 'live') args.push(...live);
    else if (source === 'state') {
      const { stdout } = await this.cluster.kubectl(['get', SAVED, '-n', this.namespace, '-o', 'json']);
      args.push('--state', save('state', stdout));
    } else {
      const items =
        source === 'overlay' ? members.filter(({ edited }) => edited).map(finalOf) : this.#manifests(finalOf);
      if (items.length > 0) args.push(save('manifests', JSON.stringify({ apiVersion: 'v1', kind: 'List', items })));
      const needsCluster =
        source === 'overlay' ||
        quotas.length + limitRanges.length > 0 ||
        /runtimeClassName/.test(JSON.stringify([members, pods]));
      // Three of the Nodes take a DaemonSet's Pods.
      args.push(...(needsCluster ? ['--live', ...live] : ['--nodes', '3']));
    }
    const result = await run(process.execPath, [MAIN, ...args]);
    this.printed = loadAll(result.stdout);
    return result;
  }

  /** `percent` of the requests that were printed, to show that less does not do. */
  async applyPlan(percent: number) {
    const main = this.printed.find(({ kind }) => kind === 'ResourceQuota');
    for (const key of ['cpu', 'memory', 'requests.cpu', 'requests.memory']) {
      const amount = main?.spec.hard[key];
      if (amount && percent < 100)
        main.spec.hard[key] = formatQuantity((parseQuantity(amount)! * BigInt(percent)) / 100n, key);
    }
    await this.#apply(this.printed);
    await this.#counted();
  }

  /** Gives why a Pod that no controller will try again was refused. */
  async deploy() {
    const { source, members, pods } = this.scenario;
    if (source === 'overlay') await this.#apply(members.map(({ edited }) => edited));
    if (source !== 'manifests') return [];
    const refused: string[] = [];
    for (const pod of pods) {
      const { ok, body } = await this.cluster.api.create(pod, { namespace: this.namespace });
      if (!ok) refused.push(body.message);
    }
    await this.#apply(members.flatMap(({ object, autoscaler }) => [object, autoscaler]));
    return refused;
  }

  /** Scales to every maximum and starts a run of each CronJob. Their Pods stay to the end. */
  async grow() {
    const { api } = this.cluster;
    const { namespace } = this;
    for (const { object, most } of this.scenario.members) {
      if (most) await must(api.patch(object, { spec: { replicas: most } }, { namespace }));
      if (object.kind !== 'CronJob') continue;
      const { name, uid } = (await must(api.get(object, { namespace }))).metadata;
      const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'CronJob', name, uid, controller: true }];
      await must(
        api.create({
          ...ref('batch/v1', 'Job'),
          metadata: { namespace, name, ownerReferences },
          spec: jobSpecOf(object),
        }),
      );
    }
  }

  /** The workloads that roll out together, in the order of their turns. */
  get turns() {
    const rolling = this.scenario.members.filter(({ object }) => ROLLING.has(object.kind));
    if (this.scenario.rollsAllAtOnce) return [rolling];
    return [...new Set(rolling.map(releaseOf))].map((release) => rolling.filter((one) => releaseOf(one) === release));
  }

  async rollOut(turn: number) {
    const template = { metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } } };
    for (const { object } of this.turns[turn] ?? [])
      await must(this.cluster.api.patch(object, { spec: { template } }, { namespace: this.namespace }));
  }

  /** The Pods that the scheduler or the stand-in kubelet has yet to deal with. */
  async podsUnderWay() {
    const pods = await this.#list('v1', 'Pod');
    return pods.filter(({ metadata, status }) => metadata.deletionTimestamp || status.phase === 'Pending');
  }

  /** The workloads that lack a Pod, or still have an old one, by their controllers' own account. */
  async unfinished() {
    const objects = this.scenario.members.map(({ object }) =>
      object.kind === 'CronJob' ? ref('batch/v1', 'Job', undefined, object.metadata.name) : object,
    );
    const late: any[] = [];
    for (const object of objects) {
      const { ok, body } = await this.cluster.api.get(object, { namespace: this.namespace });
      if (ok && !isComplete(body)) late.push(body);
    }
    return late;
  }
}

function isComplete({ kind, metadata, spec, status }: any) {
  if (kind === 'Job') return status.ready === Math.min(spec.parallelism, spec.completions);
  const [wanted, ...counts] =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.numberReady, status.updatedNumberScheduled]
      : [
          spec.replicas,
          status.replicas,
          status.readyReplicas,
          kind === 'ReplicaSet' ? spec.replicas : status.updatedReplicas,
        ];
  return status.observedGeneration === metadata.generation && wanted > 0 && counts.every((count) => count === wanted);
}
