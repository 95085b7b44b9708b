import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAIN } from '../../../scripts/bundle.ts';
import { must, ref } from '../../support/api-client.ts';
import { startMockMutators } from '../../support/mock-mutators.ts';
import { startPlimsoll, type Plimsoll } from '../../support/plimsoll.ts';
import { run } from '../../support/processes.ts';
import { uniqueName, type TestCluster } from '../../support/test-cluster.ts';
import { inTurns } from '../in-turns.ts';
import type { Suite, Trial } from '../suite.ts';
import { compare, type Comparison } from './compare.ts';
import { denialsOf, idOf, observe, type AppState } from './observe.ts';
import { EARLIER_POLICY, policyOf, scenarioOf, type Scenario } from './scenario.ts';
import { appsOf, rolls, Stage } from './stage.ts';

const AT_ONCE = 20;
const LEAST_AGREEMENT = 0.98;
const MOST_HEDGES = 0.1;
const MOST_UNKNOWN_SIDECARS = 0.05;

export interface PlanTrial extends Trial, Comparison {}

interface Bench {
  cluster: TestCluster;
  stage: Stage;
  /** What puts a namespace before the mock injector, and under the earlier policy. */
  sidecarLabels: object;
  earlierLabels: object;
  webhookFor: (scenario: Scenario) => Plimsoll;
}

async function build({ cluster, stage, sidecarLabels, earlierLabels }: Bench, scenario: Scenario) {
  const { teams } = scenario;
  await stage.prepare(scenario, (team) => ({
    ...(team.hasSidecars && sidecarLabels),
    ...(team.hadEarlierPolicy && earlierLabels),
  }));
  await stage.deploy(scenario);
  await stage.settle(scenario);
  await stage.constrain(teams.flatMap(({ late }) => late));
  // A new LimitRange can give a refused Pod the values that its quota demands.
  if (teams.some(({ late }) => late.some(({ kind }) => kind === 'LimitRange'))) await stage.settle(scenario);
  if (scenario.restart === 'rollout') await tryRolling(stage, scenario);
  const patched = teams.filter(({ hadEarlierPolicy }) => hadEarlierPolicy);
  const labels = Object.fromEntries(Object.keys(earlierLabels).map((key) => [key, null]));
  for (const { namespace } of patched)
    await must(cluster.api.patch(ref('v1', 'Namespace', undefined, namespace), { metadata: { labels } }));
  // A Pod that its quota refused under the earlier policy may fit now.
  if (patched.length > 0) await stage.settle(scenario);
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
  if (scenario.restart === 'delete') await stage.deletePods(scenario);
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

async function runScenario(bench: Bench, scenario: Scenario): Promise<PlanTrial> {
  const { cluster, stage } = bench;
  await build(bench, scenario);
  const before = await observe(stage, scenario);
  const { plan, exitCode } = await planFor(cluster, scenario);
  for (const { namespace } of scenario.teams) await bench.webhookFor(scenario).cover(namespace);
  const denials = await denialsOf(cluster, scenario);
  const after = await restart(stage, scenario);
  await stage.clear(scenario);
  const comparison = compare({ scenario, plan, exitCode, before, after, denials });
  const said = Object.entries(comparison.differences).flatMap(([aspect, all]) => all.map((one) => `${aspect}: ${one}`));
  const details = { before: brief(before), after: brief(after), plan: { ...plan, nodePools: undefined }, scenario };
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
}

/** A scenario that cannot be played to its end counts against the plan. */
function brokenTrial({ seed }: Scenario, error: unknown): PlanTrial {
  const comparison = { differences: {}, seen: [], isHedged: false, hasRange: false, hadTrouble: false };
  return {
    ...comparison,
    isByUnknownSidecar: false,
    seed,
    predicted: 'pass',
    said: [String(error)],
    failed: false,
    namesCause: false,
    details: {},
  };
}

export async function runScenarios(cluster: TestCluster, seeds: number[], onTrial?: (trial: PlanTrial) => void) {
  const prefix = uniqueName('pp').slice(0, 7);
  const scenarios = seeds.map((seed) => scenarioOf(seed, prefix));
  const stage = new Stage(cluster);
  const mutators = await startMockMutators(cluster);
  const started: Plimsoll[] = [];
  const start = async (policy: object, stages?: ['mutate']) => {
    const plimsoll = await startPlimsoll({ cluster, policy });
    started.push(plimsoll);
    await plimsoll.register({ stages });
    return plimsoll;
  };
  // It is the one setting that no override can change.
  const startFor = async (denyControllerPods: boolean) => {
    const own = scenarios.filter((scenario) => scenario.denyControllerPods === denyControllerPods);
    return own.length > 0 ? start(policyOf(own, denyControllerPods)) : undefined;
  };
  try {
    const [sidecar, earlier, lenient, strict] = await Promise.all([
      mutators.register({ mutation: 'adds-sidecar', order: 'before' }),
      start(EARLIER_POLICY, ['mutate']),
      startFor(false),
      startFor(true),
    ]);
    const webhookFor = ({ denyControllerPods }: Scenario) => (denyControllerPods ? strict : lenient)!;
    const bench = { cluster, stage, sidecarLabels: sidecar.labels, earlierLabels: earlier.labels, webhookFor };
    const play = async (scenario: Scenario) => {
      const trial = await runScenario(bench, scenario).catch((error) => brokenTrial(scenario, error));
      onTrial?.(trial);
      return trial;
    };
    return await inTurns(scenarios, play, AT_ONCE);
  } finally {
    stage.stop();
    await Promise.all([mutators.stop(), ...started.map((plimsoll) => plimsoll.stop())]);
  }
}

/** A plan that leaves the verdict open agrees with nothing, so it is counted apart. */
function summarize(all: Trial[]) {
  const trials = all as PlanTrial[];
  const wrong = trials.filter(({ said }) => said.length > 0);
  const hedged = trials.filter((trial) => trial.isHedged && !wrong.includes(trial));
  const decided = trials.length - hedged.length;
  const agreed = decided - wrong.length;
  const apart = wrong.filter(({ isByUnknownSidecar }) => isByUnknownSidecar);
  const agreementOf = (plans: number) =>
    `${agreed} of ${plans} decided plans agree in everything (${((100 * agreed) / plans).toFixed(1)}%)`;
  const countOf = (test: (trial: PlanTrial) => unknown) => trials.filter(test).length;
  const aspects = [...new Set(trials.flatMap(({ differences }) => Object.keys(differences)))];
  const lines = [
    `${agreementOf(decided)}, with unknown sidecars counted as wrong`,
    `${agreementOf(decided - apart.length)}, with unknown sidecars counted apart`,
    `in ${apart.length} the plan said that a sidecar is unknown, and differs only by that: seeds ${apart.map(({ seed }) => seed).join(', ') || 'none'}`,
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
    agreed < (decided - apart.length) * LEAST_AGREEMENT && `fewer than ${LEAST_AGREEMENT * 100}% agree`,
    apart.length > trials.length * MOST_UNKNOWN_SIDECARS &&
      `more than ${MOST_UNKNOWN_SIDECARS * 100}% differ by an unknown sidecar`,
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
  run: (cluster, seeds) =>
    runScenarios(cluster, seeds, ({ seed, said }) => console.error(`seed ${seed}: ${said.join('; ') || 'agrees'}`)),
  summarize,
};
