import { parseQuantity } from '../../../src/kube/core/quantity.ts';
import { must, ref, type ApiResponse } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import type { helmOn, HelmResult } from '../../support/helm.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { outcomeOf } from '../quota/outcome.ts';
import type { Revision, Scenario } from './scenario.ts';

export interface Actors {
  cluster: TestCluster;
  helm: ReturnType<typeof helmOn>;
  /** The username of the operator's ServiceAccount. */
  operator: string;
}

const isQuota = ({ kind }: any) => kind === 'ResourceQuota';
const isHook = ({ metadata }: any) => metadata.annotations?.['helm.sh/hook'] !== undefined;

/** One run of a scenario, with or without Plimsoll, in a namespace of its own. */
export class Arm {
  readonly #actors: Actors;
  readonly #scenario: Scenario;
  readonly #givenUp = new AbortController();
  readonly namespace: string;
  readonly warnings: string[] = [];
  readonly denials: string[] = [];
  #result?: HelmResult;
  #hasLostPod = false;
  #running?: Promise<void>;

  constructor(actors: Actors, scenario: Scenario, namespace: string) {
    this.#actors = actors;
    this.#scenario = scenario;
    this.namespace = namespace;
  }

  get hasHook() {
    return this.#scenario.to.objects.some(isHook);
  }

  /** Brings the release to the revision that it starts from, with room to spare. */
  async install() {
    const { cluster, helm } = this.#actors;
    const { command, from, to, neighbour, quota } = this.#scenario;
    if (neighbour) await must(cluster.api.create(this.#place(neighbour)));
    for (const { objects } of command === 'rollback' ? [to, from] : [from]) {
      const { ok, stderr } = await helm.upgrade(this.namespace, objects);
      if (!ok) throw new Error(`${this.namespace}: ${stderr}`);
    }
    if (from.objects.some(isQuota)) {
      const hard = Object.fromEntries(Object.keys(quota.spec.hard).map((key) => [key, '1P']));
      await must(cluster.api.patch(this.#place(quota), { spec: { hard } }));
    }
    await this.#operate(from);
  }

  async isInstalled() {
    return (await this.#incomplete(this.#scenario.from)).length === 0;
  }

  /** Puts the quota and the LimitRange over what runs. */
  async confine() {
    const { api } = this.#actors.cluster;
    const { quota, limitRange } = this.#scenario;
    if (limitRange) await must(api.create(this.#place(limitRange)));
    await must(api.apply(this.#place(quota)));
    const isCounted = async () => {
      const { spec, status } = await must(api.get(this.#place(quota)));
      return 'used' in status && JSON.stringify(spec.hard) === JSON.stringify(status.hard);
    };
    await eventually(isCounted, { timeoutMs: 120_000 });
  }

  /** The command on trial, and then the operator's turn. */
  release() {
    const { helm } = this.#actors;
    const { command, to } = this.#scenario;
    const { signal } = this.#givenUp;
    const call =
      command === 'rollback' ? helm.rollback(this.namespace, signal) : helm.upgrade(this.namespace, to.objects, signal);
    this.#running = call.then(async (result) => {
      this.warnings.push(...result.warnings);
      this.denials.push(...result.denials);
      if (signal.aborted) return;
      if (!result.ok && result.denials.length === 0) throw new Error(`${this.namespace}: ${result.stderr}`);
      await this.#operate(to);
      this.#result = result;
    });
    return this.#running;
  }

  /** `busy` while Helm is at work, and `waiting` while it or a controller lacks a Pod. */
  async progress(): Promise<'busy' | 'waiting' | 'refused' | 'complete'> {
    const { to } = this.#scenario;
    if (this.#result === undefined) {
      const jobs = await this.#list('batch/v1', 'Job');
      return jobs.some((job) => isHook(job) && !job.status.completionTime) ? 'waiting' : 'busy';
    }
    if ((await this.#incomplete(to)).length > 0) return 'waiting';
    if (!this.#result.ok) return 'refused';
    return (await this.#losePodIfOverQuota()) ? 'busy' : 'complete';
  }

  /** Makes the controllers try again now. Left alone they would too, after a back-off of up to 16 minutes. */
  async wake() {
    const kinds = [...['ReplicaSet', 'StatefulSet', 'DaemonSet'].map((kind) => ['apps/v1', kind]), ['batch/v1', 'Job']];
    for (const [apiVersion, kind] of kinds as [string, string][]) {
      for (const { metadata, spec, status } of await this.#list(apiVersion, kind)) {
        if (status.completionTime || (kind === 'ReplicaSet' && spec.replicas === status.replicas)) continue;
        const labels = { woken: String(Date.now()) };
        await this.#actors.cluster.api.patch(ref(apiVersion, kind, this.namespace, metadata.name), {
          metadata: { labels },
        });
      }
    }
  }

  /** Stops a Helm that still waits for a hook, as its timeout would, and gives the end state. */
  async finish() {
    this.#givenUp.abort();
    await this.#running;
    const incomplete = await this.#incomplete(this.#scenario.to);
    return {
      released: this.#result?.ok === true,
      incomplete,
      ready: (await this.#readyPods()).length,
      lostPod: this.#hasLostPod,
    };
  }

  /** Restarts the rolling workloads that the release brought or woke, which are those warned of their next rollout. */
  async rollOutAgain() {
    const { from, to } = this.#scenario;
    const ran = new Set(from.objects.filter(({ spec }) => spec.replicas !== 0).map(({ metadata }) => metadata.name));
    const restart = { spec: { template: { metadata: { annotations: { restarted: 'true' } } } } };
    for (const object of to.objects) {
      if (['Deployment', 'DaemonSet'].includes(object.kind) && !ran.has(object.metadata.name))
        await must(this.#actors.cluster.api.patch(this.#place(object), restart));
    }
  }

  #place(object: any) {
    return { ...object, metadata: { ...object.metadata, namespace: this.namespace } };
  }

  async #list(apiVersion: string, kind: string): Promise<any[]> {
    return (await must(this.#actors.cluster.api.list(ref(apiVersion, kind, this.namespace)))).items;
  }

  async #readyPods() {
    const pods = await this.#list('v1', 'Pod');
    return pods.filter(({ metadata, status }) => status.phase === 'Running' && !metadata.deletionTimestamp);
  }

  /** The names of the workloads that exist and lack Pods. */
  async #incomplete({ objects, owned }: Revision) {
    const { cluster } = this.#actors;
    const names: string[] = [];
    for (const object of [...objects, owned, this.#scenario.neighbour].filter((one) => one && !isQuota(one))) {
      const workload = this.#place(object);
      if (this.denials.length > 0 || object.kind === 'Job' || this.#givenUp.signal.aborted) {
        if (!(await cluster.api.get(workload)).ok) continue;
      }
      if (!(await outcomeOf(cluster, workload)).done) names.push(object.metadata.name);
    }
    return names;
  }

  /** Pods above a lowered quota run only until one has to be replaced, so that is made to happen. */
  async #losePodIfOverQuota() {
    const { api } = this.#actors.cluster;
    const { hard, used } = (await must(api.get(this.#place(this.#scenario.quota)))).status;
    if (this.#hasLostPod || Object.keys(hard).every((key) => parseQuantity(used[key])! <= parseQuantity(hard[key])!))
      return false;
    this.#hasLostPod = true;
    const [{ metadata }] = await this.#readyPods();
    await must(api.delete(ref('v1', 'Pod', this.namespace, metadata.name)));
    return true;
  }

  /** The mock operator. A ConfigMap stands in for its custom resource. */
  async #operate({ scaled, owned }: Revision) {
    const { cluster, operator: as } = this.#actors;
    const { api } = cluster;
    let response: ApiResponse | undefined;
    if (scaled) {
      const spec = { replicas: scaled.replicas };
      response = await api.patch(this.#place(scaled.target), { spec }, { subresource: 'scale', as });
    } else if (owned) {
      const { apiVersion, kind, metadata } = await must(api.apply(ref('v1', 'ConfigMap', this.namespace, 'operated')));
      const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
      response = await api.apply(this.#place({ ...owned, metadata: { ...owned.metadata, ownerReferences } }), { as });
    }
    if (response === undefined) return;
    this.warnings.push(...response.warnings.filter((warning) => warning.startsWith('[')));
    if (response.ok) return;
    const [, denial] = response.body.message.split('denied the request: ');
    if (denial === undefined) await must(response);
    this.denials.push(...denial.split('\n'));
  }
}
