import { setTimeout as sleep } from 'node:timers/promises';
import { must, ref } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { addNode, startKubelet } from '../../support/kubelet.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { inTurns } from '../in-turns.ts';
import { OWN_NODES, type App, type Scenario } from './scenario.ts';

/** Nothing more happens once no Pod has changed for this long, though every controller has been prodded. */
const QUIET_MS = 1500;
const CONTROLLER = { as: 'system:serviceaccount:kube-system:replicaset-controller', asGroups: ['system:masters'] };
const ROLLING_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

export const RESTARTED = 'kubectl.kubernetes.io/restartedAt';

export const appsOf = ({ teams }: Scenario) => teams.flatMap(({ apps }) => apps);
export const isOfPods = ({ objects }: App) => objects[0].kind === 'Pod';
export const rolls = ({ kind }: App) => ROLLING_KINDS.includes(kind);
export const isUnschedulable = ({ status }: any) =>
  Boolean(status.conditions?.some(({ reason }: any) => reason === 'Unschedulable'));

/** The scenarios under way on a control plane, and what a person would do to them. */
export class Stage {
  readonly #cluster: TestCluster;
  /** As last listed. A watch that falls behind on a busy machine would miss deletions. */
  readonly #pods = new Map<string, any[]>();
  readonly stop: () => void;
  #prods = 0;

  constructor(cluster: TestCluster) {
    this.#cluster = cluster;
    this.stop = startKubelet(cluster);
  }

  /** Lists the scenario's Pods, and gives what tells whether they have changed. */
  async #look({ teams }: Scenario) {
    for (const { namespace } of teams)
      this.#pods.set(namespace, (await must(this.#cluster.api.list(ref('v1', 'Pod', namespace)))).items);
    return teams
      .flatMap(({ namespace }) => this.#pods.get(namespace)!.map(({ metadata, status }) => metadata.uid + status.phase))
      .join();
  }

  podsOf({ namespace, name }: App) {
    return this.#pods.get(namespace)!.filter(({ metadata }) => metadata.labels.app === name);
  }

  async wantedBy(app: App): Promise<number> {
    const { kind, objects } = app;
    if (isOfPods(app)) return objects.length;
    if (kind === 'Job' || kind === 'CronJob') return kind === 'Job' && !objects[0].spec.suspend ? 1 : 0;
    const { spec, status } = await must(this.#cluster.api.get(objects[0]));
    return spec.replicas ?? status.desiredNumberScheduled;
  }

  /** What the API server answers to one more Pod of the app, from whoever creates its Pods. */
  tryPod(app: App) {
    const { namespace, name, objects } = app;
    const [{ kind, metadata, spec }] = objects;
    if (isOfPods(app))
      return this.#cluster.api.create(
        { ...objects[0], metadata: { ...metadata, name: `${name}-probe` } },
        { dryRun: true },
      );
    const template = spec.template ?? spec.jobTemplate.spec.template;
    const ownerReferences = [{ apiVersion: objects[0].apiVersion, kind, name, uid: 'probe', controller: true }];
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { ...template.metadata, namespace, name: `${name}-probe`, ownerReferences },
    };
    return this.#cluster.api.create({ ...pod, spec: template.spec }, { dryRun: true, ...CONTROLLER });
  }

  async prepare({ nodes, teams }: Scenario, labelsOf: (team: Scenario['teams'][number]) => object) {
    const cluster = this.#cluster;
    await Promise.all(nodes.map((node) => addNode(cluster, node.name, node)));
    for (const team of teams) {
      await cluster.newNamespace({ name: team.namespace, labels: { ...team.labels, ...labelsOf(team) } });
      await this.constrain(team.early);
    }
  }

  /** A quota is in force once its controller has counted it. */
  async constrain(objects: any[]) {
    const { api } = this.#cluster;
    for (const object of objects) {
      await must(api.create(object));
      if (object.kind === 'ResourceQuota')
        await eventually(async () => (await must(api.get(object))).status?.used !== undefined, { intervalMs: 200 });
    }
  }

  /** Leaves out the apps that are refused, as a cluster would not have them. */
  async deploy({ teams }: Scenario) {
    for (const team of teams) {
      for (const app of team.apps) {
        const created = [];
        for (const object of app.objects) if ((await this.#cluster.api.create(object)).ok) created.push(object);
        app.objects = created;
      }
      team.apps = team.apps.filter(({ objects }) => objects.length > 0);
    }
  }

  async deletePods(scenario: Scenario) {
    const pods = appsOf(scenario).flatMap((app) => this.podsOf(app));
    await Promise.all(pods.map((pod) => must(this.#cluster.api.delete({ ...ref('v1', 'Pod'), ...pod }))));
  }

  /** As `kubectl rollout restart` does it. With `null` it goes back to the template as it was written. */
  restart({ objects }: App, mark: string | null) {
    return this.#cluster.api.patch(objects[0], {
      spec: { template: { metadata: { annotations: mark && { [RESTARTED]: mark } } } },
    });
  }

  /** A controller whose Pod was refused backs off for minutes, unless its object changes. */
  async #prod(app: App) {
    const { api } = this.#cluster;
    if (isOfPods(app)) {
      const present = new Set(this.podsOf(app).map(({ metadata }) => metadata.name));
      for (const pod of app.objects) if (!present.has(pod.metadata.name)) await api.create(pod);
      return;
    }
    const sets = ref('apps/v1', 'ReplicaSet', app.namespace);
    const { items } =
      app.kind === 'Deployment'
        ? await must(api.list(sets, { query: { labelSelector: `app=${app.name}` } }))
        : { items: app.objects };
    const patch = { metadata: { annotations: { 'test.plimsoll.dev/prod': String(this.#prods++) } } };
    for (const item of items) await api.patch({ ...sets, ...item }, patch, CONTROLLER);
  }

  /** Whether it has all its Pods, or has a reason not to. */
  async #isAtRest(app: App) {
    const pods = this.podsOf(app);
    if (
      !pods.every((pod) => !pod.metadata.deletionTimestamp && (pod.status.phase === 'Running' || isUnschedulable(pod)))
    )
      return false;
    const { spec } = rolls(app) ? await must(this.#cluster.api.get(app.objects[0])) : app.objects[0];
    const markOf = (pod: any) => pod?.metadata.annotations?.[RESTARTED];
    // On a busy machine a controller may not have begun the restart yet.
    if (pods.some((pod) => markOf(pod) !== markOf(spec.template)))
      return pods.some(isUnschedulable) || !(await this.tryPod(app)).ok;
    if (pods.length >= (await this.wantedBy(app))) return true;
    const waitsItsTurn = spec.podManagementPolicy === 'OrderedReady' && pods.some(isUnschedulable);
    return waitsItsTurn || !(await this.tryPod(app)).ok;
  }

  async settle(scenario: Scenario) {
    const apps = appsOf(scenario);
    let seen = await this.#look(scenario);
    const isQuiet = async () => {
      for (const app of apps) {
        const pods = this.podsOf(app);
        const isMixed = new Set(pods.map(({ metadata }) => metadata.annotations?.[RESTARTED])).size > 1;
        if (isMixed || pods.length < (await this.wantedBy(app))) await this.#prod(app);
      }
      await sleep(QUIET_MS);
      const earlier = seen;
      seen = await this.#look(scenario);
      if (seen !== earlier) return false;
      const atRest = await inTurns(apps, (app) => this.#isAtRest(app));
      if (!atRest.every(Boolean))
        throw new Error(
          `${scenario.id} has not settled: ${apps
            .filter((_, at) => !atRest[at])
            .map(({ namespace, name }) => `${namespace}/${name}`)
            .join()}`,
        );
      return (await this.#look(scenario)) === seen;
    };
    await eventually(isQuiet, { timeoutMs: 240_000 });
  }

  async clear(scenario: Scenario) {
    const { api } = this.#cluster;
    for (const app of appsOf(scenario))
      if (!isOfPods(app)) await api.delete(app.objects[0], { query: { propagationPolicy: 'Background' } });
    for (const { namespace } of scenario.teams) {
      for (const path of [
        '/apis/apps/v1/%/replicasets',
        '/apis/apps/v1/%/controllerrevisions',
        '/api/v1/%/resourcequotas',
        '/api/v1/%/pods?gracePeriodSeconds=0',
      ])
        await api.request('DELETE', path.replace('%', `namespaces/${namespace}`));
      this.#pods.delete(namespace);
    }
    await api.request('DELETE', `/api/v1/nodes?labelSelector=${OWN_NODES}=${scenario.id}`);
  }
}
