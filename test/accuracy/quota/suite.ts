import { must, ref, type ApiResponse } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { LINGER_LABEL } from '../../support/kubelet.ts';
import { startPlimsoll, type Plimsoll } from '../../support/plimsoll.ts';
import { Random } from '../../support/random.ts';
import { uniqueName, type TestCluster } from '../../support/test-cluster.ts';
import { inTurns } from '../in-turns.ts';
import { namesAnyRefusal } from '../refusals.ts';
import type { Suite, Trial } from '../suite.ts';
import { limitNearBoundary } from './limits.ts';
import { hasOvershot, outcomeOf, wake } from './outcome.ts';
import { NODES, scenarioOf, type Scenario } from './scenario.ts';
import { openWorld, type World } from './world.ts';

const BATCH_SIZE = 100;
/** A scenario has failed once its controllers have been woken this often in a row to no effect. */
const IDLE_ROUNDS = 2;
/** The scenarios set `nodeName` only to spare the scheduler. */
const POLICY = { rules: { 'scheduler-bypass': { mode: 'off' } } };
const NEXT_ROLLOUT = 'next rollout';
const PREDICTING_RULE = /\[(?:quota-fit|quota-rollout|limit-range)\]/;

interface Run extends Scenario {
  seed: number;
  namespace: string;
  created: object[];
  prediction?: ApiResponse;
}

const into = (namespace: string, object: any) => ({ ...object, metadata: { ...object.metadata, namespace } });
const jobOf = ({ spec }: any) => spec.jobTemplate?.spec ?? spec;

async function addQuotas({ api }: TestCluster, run: Run) {
  const { namespace, workload } = run;
  const { template, replicas, parallelism, volumeClaimTemplates = [] } = jobOf(workload);
  const itemsOf = async (kind: string) => (await must(api.list(ref('v1', kind, namespace)))).items;
  const sample = await api.create({ ...ref('v1', 'Pod', namespace, 'sample'), spec: template.spec }, { dryRun: true });
  const random = new Random(-run.seed);
  const around = {
    pods: await itemsOf('Pod'),
    claims: await itemsOf('PersistentVolumeClaim'),
    newPod: sample.ok ? sample.body : undefined,
    wanted: replicas ?? (parallelism ? random.int(1, parallelism) : random.int(2, NODES.length)),
    claimTemplates: volumeClaimTemplates,
  };
  for (const [index, { scoping, keys }] of run.quotas.entries()) {
    const scoped = { ...ref('v1', 'ResourceQuota', namespace, `quota-${index}`), spec: scoping };
    const hard = Object.fromEntries(keys.map((key) => [key, limitNearBoundary(random, scoped, key, around)]));
    const quota = { ...scoped, spec: { ...scoping, hard } };
    await must(api.create(quota));
    const counted = async () => {
      const { status } = await must(api.get(quota));
      return 'used' in status && status;
    };
    run.created.push({ ...quota, status: await eventually(counted, { timeoutMs: 120_000 }) });
  }
}

/** Only dry runs are sent to /validate, so the real request goes through unhindered. */
async function predictAndApply({ api }: TestCluster, run: Run) {
  const { workload, namespace } = run;
  const send = (dryRun: boolean) =>
    run.scales
      ? api.patch(workload, { spec: { replicas: workload.spec.replicas } }, { subresource: 'scale', dryRun })
      : api.apply(workload, { dryRun });
  run.prediction = await send(true);
  if (!run.prediction.ok && !PREDICTING_RULE.test(run.prediction.body.message)) await must(run.prediction);
  await must(send(false));
  if (workload.kind === 'CronJob')
    await must(api.create({ ...ref('batch/v1', 'Job', namespace, 'web'), spec: jobOf(workload) }));
}

const lingerersOf = ({ before }: Run) => before.filter(({ metadata }) => metadata.labels?.[LINGER_LABEL]);

/** Plimsoll's findings start with a rule's id, and the API server's own warnings do not. */
function saidOf({ prediction }: Run): string[] {
  const { ok, body, warnings } = prediction!;
  const denials = ok ? [] : body.message.replace(/^.*? denied the request: /, '').split('\n');
  return [...denials, ...warnings.filter((warning) => warning.startsWith('['))];
}

/** Waits until each workload is complete, or its controllers have been woken to no effect. */
async function runToEnd(cluster: TestCluster, world: World, runs: Run[]) {
  const outcomes = new Map<Run, Awaited<ReturnType<typeof outcomeOf>>>();
  const idleRounds = new Map(runs.map((run) => [run, 0]));
  for (let wokenAt = 0; idleRounds.size > 0;) {
    const changedAt = await world.settle([...idleRounds.keys()].map(({ namespace }) => namespace));
    const since = wokenAt;
    wokenAt = Date.now();
    await inTurns([...idleRounds], async ([run, rounds]) => {
      const outcome = await outcomeOf(cluster, run.workload);
      outcomes.set(run, outcome);
      idleRounds.set(run, changedAt(run.namespace) < since ? rounds + 1 : 0);
      if (outcome.done || idleRounds.get(run) === IDLE_ROUNDS) idleRounds.delete(run);
      else await wake(cluster, run.workload);
    });
  }
  return outcomes;
}

/** Puts a warning about the next rollout to the test, as `kubectl rollout restart` would. */
async function rollOutAgain(cluster: TestCluster, world: World, runs: Run[]) {
  await inTurns(runs, ({ workload, namespace }) => {
    world.refusals.record(namespace);
    return must(
      cluster.api.patch(workload, { spec: { template: { metadata: { annotations: { restarted: 'true' } } } } }),
    );
  });
  await runToEnd(cluster, world, runs);
  return new Map(runs.map((run) => [run, world.refusals.all(run.namespace)]));
}

async function runBatch(cluster: TestCluster, plimsoll: Plimsoll, world: World, seeds: number[]): Promise<Trial[]> {
  const { api } = cluster;
  const runs: Run[] = seeds.map((seed) => {
    const [scenario, namespace] = [scenarioOf(seed), uniqueName(`seed-${seed}`)];
    return { ...scenario, workload: into(namespace, scenario.workload), seed, namespace, created: [] };
  });
  const namespaces = runs.map(({ namespace }) => namespace);
  // A neighbour that a LimitRange refuses is simply not there.
  const applyAll = (namespace: string, objects: any[]) =>
    forEachInTurn(objects, (one) => api.apply(into(namespace, one)));

  await inTurns(runs, async ({ namespace, predatesDefaults, before }) => {
    await (predatesDefaults ? cluster : plimsoll).newNamespace({ name: namespace });
    await applyAll(namespace, before);
  });
  await world.settle(namespaces, 300);
  await inTurns(runs, async (run) => {
    const { namespace, predatesDefaults, meanwhile } = run;
    if (predatesDefaults) await plimsoll.cover(namespace);
    await applyAll(namespace, meanwhile);
    for (const neighbour of lingerersOf(run)) {
      await api.delete(into(namespace, neighbour), { query: { gracePeriodSeconds: '3600' } });
    }
  });
  await world.settle(namespaces, 300);
  await inTurns(runs, (run) => addQuotas(cluster, run));
  await world.settle(namespaces, 300);
  for (const namespace of namespaces) world.refusals.record(namespace);
  await inTurns(runs, (run) => predictAndApply(cluster, run));
  await world.settle(
    runs.filter((run) => lingerersOf(run).length > 0).map(({ namespace }) => namespace),
    300,
  );
  await inTurns(runs, (run) => forEachInTurn(lingerersOf(run), (pod) => api.delete(into(run.namespace, pod))));

  const outcomes = await runToEnd(cluster, world, runs);
  // A failure is due to what Kubernetes said last, and a delay to anything that it said.
  const refusals = new Map(
    runs.map((run) => [run, world.refusals[outcomes.get(run)!.done ? 'all' : 'last'](run.namespace)]),
  );
  const nextRefusals = await rollOutAgain(
    cluster,
    world,
    runs.filter((run) => outcomes.get(run)!.done && saidOf(run).some((one) => one.includes(NEXT_ROLLOUT))),
  );
  const overshot = new Set<Run>();
  await inTurns(runs, async (run) => {
    if (!outcomes.get(run)!.done || run.prediction!.ok || !(await hasOvershot(cluster, run.created))) return;
    console.log(`Kubernetes exceeded the quota of seed ${run.seed}, so that is run again.`);
    overshot.add(run);
  });
  // Left in place, refused Pods would keep the controllers busy.
  await inTurns(runs, ({ workload }) => api.delete(workload, { query: { propagationPolicy: 'Background' } }));

  const trials = runs
    .filter((run) => !overshot.has(run))
    .map((run): Trial => {
      const { seed, before, meanwhile, created, workload, scales, predatesDefaults } = run;
      const { done, status } = outcomes.get(run)!;
      const [said, refused, refusedNext = []] = [saidOf(run), refusals.get(run)!, nextRefusals.get(run)];
      const about = (isNext: boolean) => said.filter((one) => one.includes(NEXT_ROLLOUT) === isNext);
      return {
        seed,
        said,
        predicted: run.prediction!.ok ? (said.length > 0 ? 'warn' : 'pass') : 'deny',
        failed: !done,
        delayed: refused.length > 0,
        namesCause: namesAnyRefusal(about(false), refused) || namesAnyRefusal(about(true), refusedNext),
        details: {
          refused,
          refusedNext,
          status,
          predatesDefaults,
          before,
          meanwhile,
          quotas: created,
          scales,
          workload,
        },
      };
    });
  const again = [...overshot].map(({ seed }) => seed);
  return again.length === 0 ? trials : [...trials, ...(await runBatch(cluster, plimsoll, world, again))];
}

async function forEachInTurn<T>(items: T[], act: (item: T) => Promise<unknown>) {
  for (const item of items) await act(item);
}

export const suite: Suite = {
  size: 1000,
  falseAlarmFrom: 'deny',
  leastFound: 0.99,
  async run(cluster, seeds) {
    const world = await openWorld(cluster);
    const plimsoll = await startPlimsoll({ cluster, policy: POLICY });
    try {
      await plimsoll.register({ stages: ['mutate'] });
      const matchConditions = [{ name: 'dry', expression: 'request.dryRun && request.kind.kind != "Pod"' }];
      await plimsoll.register({ stages: ['validate'], overrides: { matchConditions } });
      const trials: Trial[] = [];
      for (let first = 0; first < seeds.length; first += BATCH_SIZE) {
        trials.push(...(await runBatch(cluster, plimsoll, world, seeds.slice(first, first + BATCH_SIZE))));
      }
      return trials;
    } finally {
      await plimsoll.stop();
      await world.close();
    }
  },
};
