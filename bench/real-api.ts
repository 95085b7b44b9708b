import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { must, ref } from '../test/support/api-client.ts';
import { startControlPlane } from '../test/support/control-plane.ts';
import { eventually } from '../test/support/eventually.ts';
import { startMockMutators } from '../test/support/mock-mutators.ts';
import { uniqueName, type TestCluster } from '../test/support/test-cluster.ts';
import { registerWebhook } from '../test/support/webhook-registration.ts';
import { defined } from './defined.ts';
import { ask, flood, median, percentile } from './load.ts';
import { inTurn, judged, printTable, times, type Cell } from './measure.ts';
import { captured, STREAMS, type Pod } from './reviews.ts';
import { startFloor, startPlimsoll, type Plimsoll, type Server } from './servers.ts';

const POD_TARGET = 1.25;
const DEPLOYMENT_TARGET_MS = 25;

const WARM_UP_PODS = 50;
/** The pause lets the controllers finish, and keeps a namespace within its ten dry runs a second. */
const DEPLOYMENTS = { warmUp: 10, measured: 50, pauseMs: 120 };
/** Sent straight to each server first, so that its code is compiled as in a replica that has run for a while. */
const WARM_UP_REVIEWS_PER_POD = 6;

type Labels = Record<string, string>;

interface Quota {
  readonly status: { readonly used?: object };
}

/** One way to set up admission, with the namespace where it holds. */
interface Arm {
  readonly name: string;
  readonly namespace: string;
}

/** The Pod of the captured reviews as its author wrote it. The gate keeps the scheduler from competing for the cores. */
function writtenPod(): Pod {
  const { metadata, spec } = captured('bench.mutate').request.object;
  const containers = spec.containers.map((container) => ({ ...container, volumeMounts: undefined }));
  return {
    metadata: { labels: metadata.labels, annotations: metadata.annotations },
    spec: { containers, schedulingGates: [{ name: 'plimsoll.dev/bench' }] },
  };
}

/** Has both webhooks call the server, and gives the labels of the namespaces where they do. */
async function register(cluster: TestCluster, { port, ca }: Server): Promise<Labels> {
  const name = uniqueName('bench');
  const labels = { [`bench.plimsoll.dev/${name}`]: 'true' };
  for (const stage of ['mutate', 'validate'] as const) {
    const url = `https://127.0.0.1:${port}/${stage}`;
    const clientConfig = { url, caBundle: Buffer.from(ca).toString('base64') };
    await registerWebhook(cluster, { name, stage, url, labels, overrides: { clientConfig } });
  }
  return labels;
}

/** Each has the Secret that the Pod names, and a quota that admits a Pod without requests. */
async function newArm(
  cluster: TestCluster,
  name: string,
  labels: Labels,
  namespace = uniqueName('bench'),
): Promise<Arm> {
  await cluster.newNamespace({ name: namespace, labels });
  const hard = { pods: '10k' };
  await must(cluster.api.create({ ...ref('v1', 'ResourceQuota', namespace, 'budget'), spec: { hard } }));
  await must(cluster.api.create({ ...ref('v1', 'Secret', namespace, 'checkout-db'), stringData: { password: 'x' } }));
  await eventually(async () => {
    const quota = await (must(cluster.api.get(ref('v1', 'ResourceQuota', namespace, 'budget'))) as Promise<Quota>);
    return quota.status.used;
  });
  return { name, namespace };
}

/** The milliseconds that each call took, by arm. The arms take turns. */
async function timeInTurns(
  arms: readonly Arm[],
  { warmUp, measured, pauseMs = 0 }: { warmUp: number; measured: number; pauseMs?: number },
  call: (namespace: string, name: string) => Promise<unknown>,
): Promise<(arm: Arm) => number[]> {
  const samples = new Map(arms.map((arm) => [arm, [] as number[]]));
  for (let round = 0; round < warmUp + measured; round++) {
    for (const arm of inTurn(arms, round)) {
      const sentAt = performance.now();
      await call(arm.namespace, `app-${round}`);
      if (round >= warmUp) samples.get(arm)?.push(performance.now() - sentAt);
      if (pauseMs > 0) await sleep(pauseMs);
    }
  }
  return (arm) => defined(samples.get(arm));
}

function cellsOf(samples: number[], base: number[]): Cell[] {
  return [median(samples), percentile(samples, 0.99), median(samples) - median(base)].map((ms) => ms.toFixed(2));
}

const HEADINGS = ['Webhooks', 'Median ms', '99th percentile ms', 'Added ms'];

/** As a dry run, which leaves out etcd and the controllers: they add the same to every arm, and much noise. */
async function createPods(
  cluster: TestCluster,
  none: Arm,
  constant: Arm,
  builds: readonly Arm[],
  count: number,
): Promise<void> {
  const { metadata, spec } = writtenPod();
  const create = (namespace: string, name: string): Promise<Pod> => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, namespace, name }, spec };
    return must(cluster.api.create(pod, { dryRun: true })) as Promise<Pod>;
  };
  const { spec: patched } = await create(constant.namespace, 'app');
  assert.equal(patched.automountServiceAccountToken, false);
  for (const { namespace } of builds) assert.deepEqual((await create(namespace, 'app')).spec, patched);

  const arms = [none, constant, ...builds];
  const of = await timeInTurns(arms, { warmUp: WARM_UP_PODS, measured: count }, create);
  const added = (arm: Arm): number => median(of(arm)) - median(of(none));
  const rows = arms.map((arm) => {
    const ratio = added(arm) / added(constant);
    const verdict = builds.includes(arm)
      ? [times(ratio), judged(`at most ${POD_TARGET}×`, ratio <= POD_TARGET)]
      : ['', ''];
    return [arm.name, ...cellsOf(of(arm), of(none)), ...verdict];
  });
  printTable(`Creating a Pod, ${count} times`, [...HEADINGS, 'Of the constant patch', 'Target'], rows);
}

async function applyDeployments(cluster: TestCluster, injectorAlone: Arm, builds: readonly Arm[]): Promise<void> {
  const { metadata, spec } = writtenPod();
  // The injector brings the proxy.
  spec.containers = spec.containers.filter(({ name }) => name !== 'proxy');
  const apply = (namespace: string, name: string): Promise<unknown> => {
    const template = { metadata: { ...metadata, labels: { app: name } }, spec };
    const deployment = { replicas: 2, selector: { matchLabels: { app: name } }, template };
    return must(cluster.api.apply({ ...ref('apps/v1', 'Deployment', namespace, name), spec: deployment }));
  };
  const arms = [injectorAlone, ...builds];
  const of = await timeInTurns(arms, DEPLOYMENTS, apply);
  const rows = arms.map((arm) => {
    const isMet = median(of(arm)) - median(of(injectorAlone)) < DEPLOYMENT_TARGET_MS;
    const verdict = arm === injectorAlone ? '' : judged(`under ${DEPLOYMENT_TARGET_MS} ms`, isMet);
    return [arm.name, ...cellsOf(of(arm), of(injectorAlone)), verdict];
  });
  printTable(`Applying a Deployment, ${DEPLOYMENTS.measured} times`, [...HEADINGS, 'Target'], rows);
}

/** A dry run that was left out would make an apply look fast. */
async function expectEveryDryRun({ opsUrl }: Plimsoll): Promise<void> {
  const metrics = await (await fetch(`${opsUrl}/metrics`)).text();
  const counts = metrics.split('\n').filter((line) => line.startsWith('plimsoll_pod_dry_runs_total'));
  const applies = DEPLOYMENTS.warmUp + DEPLOYMENTS.measured;
  assert.deepEqual(counts, [`plimsoll_pod_dry_runs_total{result="admitted"} ${applies}`]);
}

async function patchOf(plimsoll: Server): Promise<string> {
  const [request] = plimsoll.requestsOf(STREAMS['Pod, mutate']);
  return defined((await ask(plimsoll, defined(request))).response.patch);
}

export async function api(node: string, against: string | undefined, pods: number): Promise<void> {
  const cluster = await startControlPlane();
  // The captured reviews are of this namespace.
  const none = await newArm(cluster, 'None', {}, 'shop');
  const { kubeconfig } = cluster.access;
  const flags = ['--pod-dry-run'];
  const plimsoll = await startPlimsoll(node, kubeconfig, { flags });
  const builds = [plimsoll];
  if (against !== undefined)
    builds.push(await startPlimsoll(node, kubeconfig, { flags, main: against, name: 'Other build' }));
  const floor = await startFloor(node, await patchOf(plimsoll));
  const mocks = await startMockMutators(cluster);
  const { labels: injected } = await mocks.register({ mutation: 'adds-sidecar', order: 'before' });

  const constant = await newArm(cluster, 'A constant patch', await register(cluster, floor));
  const injectorAlone = await newArm(cluster, 'An injector', injected);
  const [plain, withInjector]: [Arm[], Arm[]] = [[], []];
  for (const build of builds) {
    const labels = await register(cluster, build);
    plain.push(await newArm(cluster, build.name, labels));
    withInjector.push(await newArm(cluster, `An injector and ${build.name}`, { ...labels, ...injected }));
  }
  for (const server of [floor, ...builds]) {
    const requests = [STREAMS['Pod, mutate'], STREAMS['Pod, validate']].flatMap((stream) => server.requestsOf(stream));
    await flood(server, requests, WARM_UP_REVIEWS_PER_POD * pods, 1);
  }

  await createPods(cluster, none, constant, plain, pods);
  await applyDeployments(cluster, injectorAlone, withInjector);
  for (const build of builds) await expectEveryDryRun(build);
  await mocks.stop();
  for (const server of [floor, ...builds]) await server.stop();
  await cluster.stop();
}
