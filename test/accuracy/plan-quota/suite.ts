import { parseQuantity } from '../../../src/kube/core/quantity.ts';
import { must, ref } from '../../support/api-client.ts';
import { watch } from '../../support/kubelet.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { inTurns } from '../in-turns.ts';
import { wake } from '../quota/outcome.ts';
import type { Suite, Trial } from '../suite.ts';
import { generate } from './scenario.ts';
import { openStage, type Stage } from './stage.ts';
import { Team } from './team.ts';

const SIDE_BY_SIDE = 25;
/** Every fifth scenario also runs under this share of the printed requests, in percent. */
const SMALLER = 60;
/** A workload is stuck once waking it this often in a row has changed no Pod. */
const IDLE_WAKES = 2;
/** A busy machine gets longer where the quota has refused nothing, or a Pod is still on its way. */
const PATIENT_WAKES = 10;
const MEASURED = ['cpu', 'requests.cpu', 'memory', 'requests.memory'];

interface Run {
  seed: number;
  percent: number;
  team: Team;
  /** Why it failed. */
  faults: string[];
  /** Whether a controller was still backing off when nothing else had changed for a while. */
  wasWoken: boolean;
  /** The most that the main quota counted, as a share of its limit. */
  used: Map<string, number>;
}

interface QuotaTrial extends Trial {
  details: { percent: number; headroom: number; wasWoken: boolean; used: number[]; [more: string]: unknown };
}

/** Waits until every workload is complete, or stuck. */
async function finish(cluster: TestCluster, stage: Stage, runs: Run[], step: string) {
  const idleWakes = new Map<Run, number>();
  let [open, wokenAt] = [runs.filter(({ faults }) => faults.length === 0), Infinity];
  while (open.length > 0) {
    const lastChangeIn = await stage.settle(open.map(({ team }) => team.namespace));
    const [since, waiting] = [wokenAt, [] as Run[]];
    wokenAt = Date.now();
    await inTurns(open, async (one) => {
      const late = await one.team.unfinished();
      if (late.length === 0) return;
      const idle = since === Infinity || lastChangeIn(one.team.namespace) >= since ? 0 : idleWakes.get(one)! + 1;
      idleWakes.set(one, idle);
      const wasRefused = stage.refusals.all(one.team.namespace).length > 0;
      if (idle >= IDLE_WAKES) {
        const underWay = await one.team.podsUnderWay();
        if (idle >= PATIENT_WAKES || (wasRefused && underWay.length === 0))
          return void one.faults.push(
            ...late.map(({ metadata, status }) => `${metadata.name} is stuck in "${step}": ${JSON.stringify(status)}`),
            ...underWay.map(({ metadata, status }) => `Pod ${metadata.name} is left at ${JSON.stringify(status)}`),
          );
      }
      one.wasWoken ||= wasRefused;
      for (const object of late) await wake(cluster, object);
      waiting.push(one);
    });
    open = waiting;
  }
}

function watchUsage(cluster: TestCluster, runs: Run[]) {
  const byNamespace = new Map(runs.map((one) => [one.team.namespace, one]));
  return watch(cluster, '/api/v1/resourcequotas', (_type, { metadata, status }) => {
    const one = byNamespace.get(metadata.namespace);
    const main = one?.team.printed.find(({ kind }) => kind === 'ResourceQuota');
    if (one === undefined || main?.metadata.name !== metadata.name) return;
    for (const key of MEASURED.filter((each) => main.spec.hard[each] && status.used?.[each])) {
      const share = Number(parseQuantity(status.used[key])) / Number(parseQuantity(main.spec.hard[key]));
      one.used.set(key, Math.max(share, one.used.get(key) ?? 0));
    }
  });
}

async function play(cluster: TestCluster, stage: Stage, runs: Run[]) {
  const step = async (name: string, act: (one: Run) => Promise<unknown>) => {
    await inTurns(
      runs.filter(({ faults }) => faults.length === 0),
      act,
    );
    await finish(cluster, stage, runs, name);
  };
  await step('move in', ({ team }) => team.moveIn());
  const broken = runs.find(({ faults }) => faults.length > 0);
  if (broken) throw new Error(`Seed ${broken.seed} does not run even without a quota: ${broken.faults.join()}`);
  await inTurns(
    runs,
    async ({ team, faults }) => {
      const { code, stderr } = await team.plan(stage.policyFileOf(team.scenario));
      if (code !== 0) faults.push(`plan quota exited ${code}: ${stderr}`);
    },
    4,
  );
  await inTurns(runs, ({ team, percent }) => team.applyPlan(percent));
  for (const { team } of runs) stage.refusals.record(team.namespace);
  const stopWatching = watchUsage(cluster, runs);
  try {
    await step('deploy', async ({ team, faults }) => faults.push(...(await team.deploy())));
    await step('grow', ({ team }) => team.grow());
    const turns = Math.max(...runs.map(({ team }) => team.turns.length));
    for (let turn = 0; turn < turns; turn++) await step('roll out', ({ team }) => team.rollOut(turn));
  } finally {
    stopWatching();
  }
}

/** A smaller quota is the suite's own doing, so its trial says that it was foreseen. */
function trialOf({ seed, percent, team, faults, wasWoken, used }: Run, stage: Stage): QuotaTrial {
  const refusals = stage.refusals.last(team.namespace);
  const [failed, isSmaller] = [faults.length > 0, percent < 100];
  const { scenario, printed } = team;
  return {
    seed,
    predicted: isSmaller && failed ? 'deny' : 'pass',
    said: [],
    failed,
    delayed: !isSmaller && refusals.length > 0,
    namesCause: isSmaller && [...faults, ...refusals].some((one) => one.includes('exceeded quota')),
    details: {
      percent,
      headroom: scenario.headroom,
      wasWoken,
      used: [...used.values()],
      faults,
      refusals,
      printed,
      scenario,
    },
  };
}

async function runBatch(cluster: TestCluster, stage: Stage, seeds: number[]) {
  const wanted = seeds.flatMap((seed) =>
    (seed % 5 === 0 ? [100, SMALLER] : [100]).map((percent) => ({ seed, percent })),
  );
  const runs = await inTurns(wanted, async (one): Promise<Run> => {
    const scenario = generate(one.seed);
    const team = new Team(cluster, scenario, await stage.newNamespace(scenario));
    return { ...one, team, faults: [], wasWoken: false, used: new Map() };
  });
  try {
    await play(cluster, stage, runs);
    return runs.map((one) => trialOf(one, stage));
  } finally {
    await inTurns(runs, ({ team }) => must(cluster.api.delete(ref('v1', 'Namespace', undefined, team.namespace))));
  }
}

function furtherLines(trials: Trial[]) {
  const all = trials as QuotaTrial[];
  const [printed, smaller] = [
    all.filter(({ details }) => details.percent === 100),
    all.filter(({ details }) => details.percent < 100),
  ];
  const shares = printed
    .filter(({ failed, details }) => !failed && details.headroom === 0)
    .flatMap(({ details }) => details.used)
    .toSorted((a, b) => a - b);
  const at = (rank: number) => `${Math.round(100 * (shares[Math.floor(rank * (shares.length - 1))] ?? 0))}%`;
  const howMany = (some: QuotaTrial[], holds: (one: QuotaTrial) => unknown) =>
    `${some.filter(holds).length} of ${some.length}`;
  return [
    `under the printed quota, ${howMany(printed, ({ failed }) => !failed)} completed`,
    `  ${howMany(printed, ({ delayed }) => delayed)} had a Pod refused on the way, and in ${howMany(printed, ({ details }) => details.wasWoken)} a back-off was cut short`,
    `  with no headroom, the peak used this much of the cpu and memory requests: least ${at(0)}, lower tenth ${at(0.1)}, median ${at(0.5)}`,
    `under ${SMALLER}% of its requests, ${howMany(smaller, ({ failed }) => failed)} failed`,
  ];
}

export const suite: Suite = {
  size: 200,
  falseAlarmFrom: 'deny',
  leastFound: 1,
  furtherLines,
  async run(cluster, seeds) {
    const stage = await openStage(cluster, seeds.map(generate));
    try {
      const trials: Trial[] = [];
      for (let first = 0; first < seeds.length; first += SIDE_BY_SIDE)
        trials.push(...(await runBatch(cluster, stage, seeds.slice(first, first + SIDE_BY_SIDE))));
      return trials;
    } finally {
      await stage.close();
    }
  },
};
