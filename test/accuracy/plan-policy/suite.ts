import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAIN } from '../../../scripts/bundle.ts';
import { startMockMutators } from '../../support/mock-mutators.ts';
import { startPlimsoll } from '../../support/plimsoll.ts';
import { run } from '../../support/processes.ts';
import { uniqueName, type TestCluster } from '../../support/test-cluster.ts';
import { inTurns } from '../in-turns.ts';
import type { Suite, Trial } from '../suite.ts';
import { compare, type Comparison } from './compare.ts';
import { denialsOf, idOf, observe, type AppState } from './observe.ts';
import { EARLIER_POLICY, policyOf, scenarioOf, type Scenario } from './scenario.ts';
import { appsOf, rolls, Stage } from './stage.ts';

const BATCH = 25;
const LEAST_AGREEMENT = 0.98;
const MOST_HEDGES = 0.1;

export interface PlanTrial extends Trial, Comparison {}

interface Bench {
  cluster: TestCluster;
  stage: Stage;
  sidecarLabels: object;
}

/** Under the earlier policy, where a namespace had one. */
async function build({ cluster, stage, sidecarLabels }: Bench, scenarios: Scenario[]) {
  const earlier = await startPlimsoll({ cluster, policy: EARLIER_POLICY });
  try {
    await earlier.register({ stages: ['mutate'] });
    await inTurns(scenarios, (scenario) =>
      stage.prepare(scenario, (team) => ({
        ...(team.hasSidecars && sidecarLabels),
        ...(team.hadEarlierPolicy && earlier.labels),
      })),
    );
    await inTurns(scenarios, (scenario) => stage.deploy(scenario));
    await Promise.all(
      scenarios.map(async (scenario) => {
        await stage.settle(scenario);
        await stage.constrain(scenario.teams.flatMap(({ late }) => late));
        if (scenario.restart === 'rollout') await tryRolling(stage, scenario);
      }),
    );
  } finally {
    await earlier.stop();
  }
  // What the earlier policy kept a quota from admitting may fit now.
  await Promise.all(scenarios.map((scenario) => stage.settle(scenario)));
}

/** A rolling restart tells of the policy only where it reaches every Pod, and works without the policy. */
async function tryRolling(stage: Stage, scenario: Scenario) {
  const apps = appsOf(scenario);
  const restartAll = async (mark: string | null) => {
    for (const app of apps) await stage.restart(app, mark);
    await stage.settle(scenario);
  };
  if (apps.every(rolls) && (await observe(stage, scenario)).every(({ isRestarted }) => isRestarted)) {
    await restartAll('before');
    if ((await observe(stage, scenario, 'before')).every(({ isRestarted }) => isRestarted)) return;
    await restartAll(null);
  }
  scenario.restart = 'delete';
}

async function planFor({ access }: TestCluster, scenario: Scenario) {
  const file = join(access.folder, `${scenario.id}.json`);
  writeFileSync(file, JSON.stringify({ ...policyOf([scenario], scenario.denyControllerPods), maxMode: 'audit' }));
  const namespaces = scenario.teams.flatMap(({ namespace }) => ['-n', namespace]);
  const args = ['plan', 'policy', '--kubeconfig', access.kubeconfig, '--policy', file, '-o', 'json', ...namespaces];
  const { code, stdout, stderr } = await run(process.execPath, [MAIN, ...args]);
  if (code !== 0 && code !== 1) throw new Error(`plan policy failed on ${scenario.id}: ${stderr}`);
  return { plan: JSON.parse(stdout), exitCode: code };
}

async function restart(stage: Stage, scenario: Scenario) {
  const apps = appsOf(scenario);
  if (scenario.restart === 'delete') await stage.deletePods(apps);
  else await Promise.all(apps.map((app) => stage.restart(app, 'after')));
  await stage.settle(scenario);
  return observe(stage, scenario, 'after');
}

function brief(states: AppState[]) {
  return states.map(({ app, pods, wanted, refusal }) => {
    const placed = pods.map(({ spec }) => spec.nodeName?.split('-').slice(-2).join('-') ?? 'Pending');
    return `${app.kind} ${idOf(app)} wants ${wanted}: ${placed.join(' ')}${refusal ? ` (next: ${refusal})` : ''}`;
  });
}

async function runBatch(bench: Bench, scenarios: Scenario[]): Promise<PlanTrial[]> {
  const { cluster, stage } = bench;
  await build(bench, scenarios);
  const before = await inTurns(scenarios, (scenario) => observe(stage, scenario));
  const plans = await inTurns(scenarios, (scenario) => planFor(cluster, scenario), 2);
  const webhooks = [];
  try {
    for (const denyControllerPods of [false, true]) {
      const own = scenarios.filter((scenario) => scenario.denyControllerPods === denyControllerPods);
      if (own.length === 0) continue;
      const plimsoll = await startPlimsoll({ cluster, policy: policyOf(own, denyControllerPods) });
      webhooks.push(plimsoll);
      await plimsoll.register();
      await inTurns(
        own.flatMap(({ teams }) => teams),
        ({ namespace }) => plimsoll.cover(namespace),
      );
    }
    const denials = await inTurns(scenarios, (scenario) => denialsOf(cluster, scenario));
    const after = await Promise.all(scenarios.map((scenario) => restart(stage, scenario)));
    return scenarios.map((scenario, index) => {
      const { plan, exitCode } = plans[index]!;
      const comparison = compare({
        scenario,
        plan,
        exitCode,
        before: before[index]!,
        after: after[index]!,
        denials: denials[index]!,
      });
      const said = Object.entries(comparison.differences).flatMap(([aspect, all]) =>
        all.map((one) => `${aspect}: ${one}`),
      );
      const details = {
        before: brief(before[index]!),
        after: brief(after[index]!),
        plan: { ...plan, nodePools: undefined },
        scenario,
      };
      const predicted = plan.verdict === 'fine' ? 'pass' : 'warn';
      return {
        ...comparison,
        seed: scenario.seed,
        predicted,
        said,
        failed: comparison.hadTrouble,
        namesCause: said.length === 0,
        details,
      };
    });
  } finally {
    for (const plimsoll of webhooks) await plimsoll.stop();
    await inTurns(scenarios, (scenario) => stage.clear(scenario));
  }
}

export async function runScenarios(cluster: TestCluster, seeds: number[]) {
  const stage = new Stage(cluster);
  const mutators = await startMockMutators(cluster);
  const trials: PlanTrial[] = [];
  try {
    const { labels } = await mutators.register({ mutation: 'adds-sidecar', order: 'before' });
    const prefix = uniqueName('pp').slice(0, 7);
    for (let first = 0; first < seeds.length; first += BATCH) {
      const scenarios = seeds.slice(first, first + BATCH).map((seed) => scenarioOf(seed, prefix));
      trials.push(...(await runBatch({ cluster, stage, sidecarLabels: labels }, scenarios)));
    }
  } finally {
    stage.stop();
    await mutators.stop();
  }
  return trials;
}

/** A plan that leaves the verdict open agrees with nothing, so it is counted apart. */
function summarize(all: Trial[]) {
  const trials = all as PlanTrial[];
  const wrong = trials.filter(({ said }) => said.length > 0);
  const hedged = trials.filter((trial) => trial.isHedged && !wrong.includes(trial));
  const decided = trials.length - hedged.length;
  const countOf = (test: (trial: PlanTrial) => unknown) => trials.filter(test).length;
  const aspects = [...new Set(trials.flatMap(({ differences }) => Object.keys(differences)))];
  const lines = [
    `${decided - wrong.length} of ${decided} decided plans agree in everything (${((100 * (decided - wrong.length)) / decided).toFixed(1)}%)`,
    `${hedged.length} more left the verdict open, and ${hedged.filter(({ failed }) => failed).length} of those had trouble`,
    `${countOf(({ hasRange, isHedged }) => hasRange && !isHedged)} decided plans gave a range of Pending Pods`,
    `${countOf(({ failed }) => failed)} clusters had trouble, and ${countOf(({ failed, predicted, isHedged }) => failed && predicted === 'pass' && !isHedged)} of them were called fine`,
    ...aspects.map(
      (aspect) =>
        `${aspect}: ${countOf(({ differences }) => differences[aspect]?.length === 0)} of ${countOf(({ differences }) => differences[aspect])} agree`,
    ),
    ...[...new Set(trials.flatMap(({ seen }) => seen))].map(
      (what) => `${countOf(({ seen }) => seen.includes(what))} had ${what}`,
    ),
  ];
  const complaints = [
    decided - wrong.length < decided * LEAST_AGREEMENT && `fewer than ${LEAST_AGREEMENT * 100}% agree`,
    hedged.length > trials.length * MOST_HEDGES && `more than ${MOST_HEDGES * 100}% leave the verdict open`,
  ].filter((complaint) => complaint !== false);
  return { wrong, hedged, lines, complaints };
}

export const suite: Suite = {
  size: 200,
  falseAlarmFrom: 'warn',
  leastFound: LEAST_AGREEMENT,
  flags: {
    'kube-controller-manager': [
      '--controllers=deployment,replicaset,statefulset,daemonset,job,serviceaccount,resourcequota,clusterrole-aggregation',
    ],
  },
  run: runScenarios,
  summarize,
};
