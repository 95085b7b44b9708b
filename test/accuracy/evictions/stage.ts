import { setTimeout as sleep } from 'node:timers/promises';
import { formatSelector } from '../../../src/kube/core/selector.ts';
import { KINDS } from '../../../src/snapshot/kinds.ts';
import { must, ref, type ApiClient } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';

const PATIENCE = { timeoutMs: 120_000, intervalMs: 200 };
const STATE = [
  'Node',
  'Pod',
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'ReplicaSet',
  'ReplicationController',
  'Job',
  'ControllerRevision',
  'HorizontalPodAutoscaler',
  'PodDisruptionBudget',
] as const;

export const isRunning = (pod: any) => pod.status.phase === 'Running' && !pod.metadata.deletionTimestamp;

/** One scenario's namespace on the real control plane. */
export class Stage {
  readonly #api: ApiClient;
  readonly namespace: string;

  constructor(api: ApiClient, namespace: string) {
    this.#api = api;
    this.namespace = namespace;
  }

  place(object: any) {
    return { ...object, metadata: { ...object.metadata, namespace: this.namespace } };
  }

  async create(objects: any[]) {
    for (const object of objects) await must(this.#api.create(this.place(object)));
  }

  async scale(workload: any, replicas: number) {
    await must(this.#api.patch(this.place(workload), { spec: { replicas } }, { subresource: 'scale' }));
  }

  /** What `kubectl get -o yaml` would give. */
  async state() {
    const lists = STATE.map(async (kind) => {
      const apiVersion = [KINDS[kind].group, KINDS[kind].version].filter(Boolean).join('/');
      const { items } = await must(this.#api.list(ref(apiVersion, kind, this.namespace)));
      return items.map((item: object) => ({ apiVersion, kind, ...item }));
    });
    return (await Promise.all(lists)).flat();
  }

  /** The API server does the matching. */
  async pods(selector: object | undefined): Promise<any[]> {
    if (selector === undefined) return [];
    const query = { labelSelector: formatSelector(selector) };
    return (await must(this.#api.list(ref('v1', 'Pod', this.namespace), { query }))).items;
  }

  /** Waits until each source has that many Pods, all running or all finished. */
  async settle(wanted: { name: string; pods: number; finishes: boolean }[]) {
    await eventually(async () => {
      const all = await this.pods({});
      return wanted.every(({ name, pods, finishes }) => {
        const own = all.filter(({ metadata }) => metadata.labels.source === name);
        return (
          own.length === pods && own.every((pod) => (finishes ? pod.status.phase === 'Succeeded' : isRunning(pod)))
        );
      });
    }, PATIENCE);
    for (const { name } of wanted.filter(({ finishes }) => finishes)) {
      const job = ref('batch/v1', 'Job', this.namespace, name);
      await eventually(async () => 'completionTime' in (await must(this.#api.get(job))).status, PATIENCE);
    }
  }

  /** Waits until the disruption controller has counted the Pods, or has found that it cannot. */
  async counted(budget: any) {
    const healthy = (await this.pods(budget.spec.selector)).filter(isRunning).length;
    let previous = '';
    return eventually(async () => {
      // A change to a Pod under two budgets makes the controller recount only one of them.
      await must(this.#api.patch(this.place(budget), { metadata: { annotations: { recount: String(Date.now()) } } }));
      await sleep(200);
      const { status } = await must(this.#api.get(this.place(budget)));
      const isSteady = previous === (previous = JSON.stringify(status));
      const [{ reason = '', message = '' } = {}] = status.conditions ?? [];
      const isCounted =
        reason === 'SyncFailed'
          ? message.includes('scale subresource')
          : reason !== '' && status.currentHealthy === healthy;
      if (isSteady && isCounted) return status;
      throw new Error(`${this.namespace}: ${healthy} Pods are ready, but the budget says ${previous}`);
    }, PATIENCE);
  }

  /** Tries each Pod in a dry run, then evicts one for real: the first that was refused, if any. Gives the HTTP status. */
  async evict(pods: any[]) {
    const call = async ({ metadata: { name } }: any, dryRun: boolean) => {
      const eviction = ref('policy/v1', 'Eviction', this.namespace, name);
      const path = `/api/v1/namespaces/${this.namespace}/pods/${name}/eviction`;
      return (await this.#api.request('POST', path, eviction, { dryRun })).status;
    };
    for (const pod of pods) if ((await call(pod, true)) !== 201) return call(pod, false);
    return call(pods[0], false);
  }
}
