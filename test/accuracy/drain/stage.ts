import { setTimeout as sleep } from 'node:timers/promises';
import { parseQuantity } from '../../../src/kube/core/quantity.ts';
import { must, ref } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { addNode, startKubelet, watch } from '../../support/kubelet.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { POOL, type App, type Drift, type Scenario } from './scenario.ts';

/** On a busy machine, the scheduler gets to a Pod of low priority only when no other scenario keeps it retrying. */
const PATIENCE = { timeoutMs: 600_000, intervalMs: 100 };
const QUIET_MS = 700;
/** For a controller that lacks Pods, and for the scheduler if one is Pending, to try again. */
const RETRY_MS = 2000;
const CATCH_UP_MS = 10_000;
const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

export type Mirror = ReturnType<typeof mirror>;

/** Runs the stand-in kubelet, and keeps the objects that tell whether a namespace has settled. */
export function mirror(cluster: TestCluster) {
  const namespaces = new Map<string, { objects: Map<string, any>; changes: number }>();
  const of = (namespace: string) =>
    namespaces.get(namespace) ?? namespaces.set(namespace, { objects: new Map(), changes: 0 }).get(namespace)!;
  const note = (type: string, object: any) => {
    const known = of(object.metadata.namespace);
    if (type === 'DELETED') known.objects.delete(object.metadata.uid);
    else known.objects.set(object.metadata.uid, object);
    known.changes++;
  };
  const paths = ['/apis/policy/v1/poddisruptionbudgets', '/apis/batch/v1/jobs', '/api/v1/resourcequotas'];
  const stops = [startKubelet(cluster, note), ...paths.map((path) => watch(cluster, path, note))];
  return { of, stop: () => stops.forEach((stop) => stop()) };
}

const nudge = () => ({ metadata: { annotations: { nudged: String(Date.now()) } } });
const conditionOf = (object: any, type: string) => object.status?.conditions?.find((one: any) => one.type === type);
const isReady = (pod: any) => conditionOf(pod, 'Ready')?.status === 'True';
const isLive = (pod: any) => pod.status.phase === 'Running' || pod.status.phase === 'Pending';

/** One scenario on the real control plane. */
export class Stage {
  readonly #cluster: TestCluster;
  readonly #scenario: Scenario;
  readonly #mirrored: ReturnType<Mirror['of']>;

  constructor(cluster: TestCluster, scenario: Scenario, { of }: Mirror) {
    this.#cluster = cluster;
    this.#scenario = scenario;
    this.#mirrored = of(scenario.pool);
  }

  get changes() {
    return this.#mirrored.changes;
  }

  #all(kind: string, labels: Record<string, string> = {}) {
    return [...this.#mirrored.objects.values()].filter(
      (one) =>
        one.kind === kind && Object.entries(labels).every(([key, value]) => one.metadata.labels?.[key] === value),
    );
  }

  #create(object: any) {
    return must(this.#cluster.api.create(object, { namespace: this.#scenario.pool }));
  }

  async build() {
    const { pool, nodes, apps, budgets, drifts } = this.#scenario;
    await this.#cluster.newNamespace({ name: pool });
    for (const { name, ...options } of nodes) await addNode(this.#cluster, name, options);
    for (const object of [...apps.flatMap(({ objects }) => objects), ...budgets]) await this.#create(object);
    const claims = ref('v1', 'PersistentVolumeClaim', pool);
    const isBound = ({ status }: any) => status.phase === 'Bound';
    await eventually(async () => (await must(this.#cluster.api.list(claims))).items.every(isBound), PATIENCE);
    await eventually(() => this.#all('PodDisruptionBudget').length === budgets.length, PATIENCE);
    await this.settle();
    for (const drift of drifts) await this.#drift(drift);
    if (drifts.length > 0) await this.settle();
  }

  #used(key: string) {
    const pods = this.#all('Pod').filter(isLive);
    const cpu = (pod: any) => Number(parseQuantity(pod.spec.containers[0].resources.requests.cpu));
    return pods.reduce((sum, pod) => sum + (key === 'pods' ? 1000 : cpu(pod)), 0);
  }

  async #drift(drift: Drift) {
    const { api } = this.#cluster;
    const { pool } = this.#scenario;
    if (drift.type === 'quota') {
      const hard = Math.max(0, this.#used(drift.key) + drift.spare * (drift.key === 'pods' ? 1000 : 500));
      await this.#create({ ...ref('v1', 'ResourceQuota', pool, 'team'), spec: { hard: { [drift.key]: `${hard}m` } } });
      await eventually(() => this.#all('ResourceQuota').length > 0, PATIENCE);
    } else if (drift.type === 'limit-range') {
      const limits = [{ type: 'Container', max: { cpu: drift.maxCpu } }];
      await this.#create({ ...ref('v1', 'LimitRange', pool, 'caps'), spec: { limits } });
    } else if (drift.type === 'template') {
      const value = { requests: { cpu: drift.cpu, memory: '128Mi' }, limits: { cpu: drift.cpu } };
      const patch = [{ op: 'replace', path: '/spec/template/spec/containers/0/resources', value }];
      await must(api.patch(ref('apps/v1', 'StatefulSet', pool, drift.app), patch));
    } else if (drift.type === 'unready') {
      const [pod, sibling] = this.#all('Pod', { app: drift.app }).filter(isReady);
      const status = { conditions: [{ type: 'Ready', status: 'False' }] };
      if (sibling) await must(api.patch(pod, { status }, { subresource: 'status' }));
    } else if (drift.type === 'cordon') await this.cordon(drift.node, true);
    else await this.#setTaint(drift.node, { key: 'maintenance', effect: 'NoSchedule' }, true);
  }

  async #setTaint(name: string, taint: typeof CORDON, isOn: boolean, more = {}) {
    const node = await must(this.#cluster.api.get(ref('v1', 'Node', undefined, name)));
    const others = (node.spec.taints ?? []).filter(({ key }: any) => key !== taint.key);
    await must(this.#cluster.api.patch(node, { spec: { taints: [...others, ...(isOn ? [taint] : [])], ...more } }));
  }

  /** With the taint that the node lifecycle controller would add, which does not run here. */
  cordon(name: string, unschedulable: boolean) {
    return this.#setTaint(name, CORDON, unschedulable, { unschedulable });
  }

  #wanted({ name, kind, replicas }: App) {
    if (kind !== 'Job') return kind === 'Pod' ? 0 : replicas;
    const job = this.#all('Job').find(({ metadata }) => metadata.name === name);
    return conditionOf(job ?? {}, 'FailureTarget') ? 0 : replicas;
  }

  #lacking() {
    return this.#scenario.apps.filter(
      (app) => this.#all('Pod', { app: app.name }).filter(isLive).length < this.#wanted(app),
    );
  }

  /** Whether something may keep a controller from making all its Pods. */
  #mayLack({ name, kind }: App) {
    const isLimited = this.#all('ResourceQuota').length > 0 || this.#hasLimitRange;
    return isLimited || (kind === 'StatefulSet' && !this.#all('Pod', { app: name }).every(isReady));
  }

  get #hasLimitRange() {
    return this.#scenario.drifts.some(({ type }) => type === 'limit-range');
  }

  /** For a Pod under two budgets, the disruption controller recounts only one of them until the other is touched. */
  async #areBudgetsCounted() {
    const isCounted = (pdb: any) =>
      conditionOf(pdb, 'DisruptionAllowed')?.reason === 'SyncFailed' ||
      (pdb.status.observedGeneration &&
        pdb.status.currentHealthy === this.#all('Pod', pdb.spec.selector.matchLabels).filter(isReady).length);
    const stale = this.#all('PodDisruptionBudget').filter((pdb) => !isCounted(pdb));
    for (const pdb of stale) await must(this.#cluster.api.patch(pdb, nudge()));
    if (stale.length > 0) await sleep(QUIET_MS);
    return stale.length === 0;
  }

  #isAtRest() {
    const isDone = (pod: any) =>
      !pod.metadata.deletionTimestamp &&
      (pod.spec.nodeName
        ? pod.status.phase !== 'Pending'
        : conditionOf(pod, 'PodScheduled') && !pod.status.nominatedNodeName);
    const isCharged = ({ spec, status }: any) =>
      Object.keys(spec.hard).every((key) => Number(parseQuantity(status.used?.[key] ?? '-1')) === this.#used(key));
    return (
      this.#all('Pod').every(isDone) &&
      this.#all('ResourceQuota').every(isCharged) &&
      this.#lacking().every((app) => this.#mayLack(app))
    );
  }

  /** Cuts short the back-off of controllers whose Pods were refused. */
  async #nudge(apps: App[]) {
    const { api } = this.#cluster;
    for (const { name, kind } of apps.filter((app) => app.kind !== 'Job')) {
      const all = ref('apps/v1', kind === 'Deployment' ? 'ReplicaSet' : kind, this.#scenario.pool);
      for (const { metadata } of (await must(api.list(all))).items) {
        if (metadata.name.startsWith(name)) await must(api.patch({ ...all, metadata }, nudge()));
      }
    }
  }

  /** On a busy machine a watch can miss a deletion, and a call of the stand-in kubelet can fail. */
  async #catchUp() {
    const { api } = this.#cluster;
    const known = this.#all('Pod');
    const { items } = await must(api.list(ref('v1', 'Pod', this.#scenario.pool)));
    for (const { metadata } of known) {
      const isGone = !items.some((pod: any) => pod.metadata.uid === metadata.uid);
      if (isGone) this.#mirrored.objects.delete(metadata.uid);
    }
    for (const { metadata, spec, status } of items) {
      const isStuck = spec.nodeName && (metadata.deletionTimestamp || status.phase === 'Pending');
      if (isStuck) await api.patch({ ...ref('v1', 'Pod'), metadata }, nudge());
    }
  }

  async #comeToRest() {
    let caughtUpAt = Date.now();
    await eventually(async () => {
      if (Date.now() - caughtUpAt > CATCH_UP_MS) await this.#catchUp().finally(() => (caughtUpAt = Date.now()));
      return this.#isAtRest() && this.#areBudgetsCounted();
    }, PATIENCE);
  }

  /** Returns once every controller and the scheduler have done what they can, and nothing has changed for a while. */
  async settle() {
    for (let seen = -1; seen !== this.changes;) {
      await this.#comeToRest();
      seen = this.changes;
      const lacking = this.#lacking();
      await this.#nudge(lacking);
      const isWaiting = lacking.length > 0 || this.#all('Pod').some(({ spec }) => !spec.nodeName);
      // A Job waits for 10 s after its first failed Pod, and twice as long after the next.
      await sleep(lacking.some(({ kind }) => kind === 'Job') ? 25_000 : isWaiting ? RETRY_MS : QUIET_MS);
    }
  }

  /** For each workload, how many of the Pods that it wants have no Node. */
  shortfalls() {
    const bound = ({ name }: App) => this.#all('Pod', { app: name }).filter((pod) => isLive(pod) && pod.spec.nodeName);
    const daemons = ({ name }: App) => this.#all('Pod', { app: name }).filter((pod) => !pod.spec.nodeName).length;
    const shortfallOf = (app: App) => (app.kind === 'DaemonSet' ? daemons(app) : this.#wanted(app) - bound(app).length);
    return new Map(this.#scenario.apps.map((app) => [app.name, Math.max(0, shortfallOf(app))]));
  }

  describe() {
    return this.#all('Pod')
      .map(
        (pod) =>
          `${pod.metadata.name} ${pod.spec.nodeName?.split('-').at(-1) ?? '-'} ${isReady(pod) ? 'ready' : pod.status.phase}`,
      )
      .toSorted();
  }

  /** Each plan reads the whole cluster, so what is left behind would slow the later ones. */
  async clear() {
    const { api } = this.#cluster;
    const { pool } = this.#scenario;
    const within = `namespaces/${pool}`;
    const paths = [
      `/apis/policy/v1/${within}/poddisruptionbudgets`,
      ...['deployments', 'statefulsets', 'daemonsets'].map((resource) => `/apis/apps/v1/${within}/${resource}`),
      `/apis/batch/v1/${within}/jobs`,
      ...['pods', 'persistentvolumeclaims', 'resourcequotas'].map((resource) => `/api/v1/${within}/${resource}`),
      ...['persistentvolumes', 'nodes'].map((resource) => `/api/v1/${resource}?labelSelector=${POOL}=${pool}`),
    ];
    for (const path of paths)
      await api.request('DELETE', path, { gracePeriodSeconds: 0, propagationPolicy: 'Background' });
  }
}
