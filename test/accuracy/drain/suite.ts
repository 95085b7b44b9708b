import { MAIN } from '../../../scripts/bundle.ts';
import type { DrainPlan } from '../../../src/plan/drain/result.ts';
import { ref } from '../../support/api-client.ts';
import { run } from '../../support/processes.ts';
import { uniqueName, type TestCluster } from '../../support/test-cluster.ts';
import { inTurns } from '../in-turns.ts';
import type { Suite, Trial } from '../suite.ts';
import { kubectlDrain } from './kubectl-drain.ts';
import { generate, PRIORITIES, type Scenario } from './scenario.ts';
import { mirror, Stage, type Mirror } from './stage.ts';

const AT_ONCE = 10;
const LEAST_AGREEMENT = 0.98;

interface Reality {
  hangs: boolean;
  /** The workloads that have fewer Pods on Nodes than before. Not known where a hang kept further Nodes from their turn. */
  stranded: string[] | undefined;
}

async function planOf({ access }: TestCluster, { args, each }: Scenario): Promise<DrainPlan> {
  const flags = [...args, ...(each ? ['--each'] : []), '--kubeconfig', access.kubeconfig, '-o', 'json'];
  const { code, stdout, stderr } = await run(process.execPath, [MAIN, 'plan', 'drain', ...flags]);
  const plan = code === 0 || code === 1 ? JSON.parse(stdout) : undefined;
  if (code !== Number(plan?.verdict !== 'fine')) throw new Error(`plan drain exited ${code}: ${stderr}`);
  return plan;
}

async function drain(cluster: TestCluster, stage: Stage, scenario: Scenario): Promise<Reality> {
  const { pool, each, drained, args, drifts } = scenario;
  const stranded = new Set<string>();
  for (const nodes of each ? drained.map((name) => [name]) : [drained]) {
    const before = stage.shortfalls();
    for (const name of nodes) await stage.cordon(name, true);
    const ending = await kubectlDrain(cluster, stage, pool, each ? nodes : args);
    for (const [app, pods] of stage.shortfalls()) if (pods > before.get(app)!) stranded.add(app);
    if (ending === 'hangs') return { hangs: true, stranded: drained.length === 1 ? [...stranded] : undefined };
    const wasCordoned = drifts.some((drift) => drift.type === 'cordon' && drift.node === nodes[0]);
    if (each && !wasCordoned) await stage.cordon(nodes[0]!, false).then(() => stage.settle());
  }
  return { hangs: false, stranded: [...stranded] };
}

/** Whether all that the plan is sure of came true, and all that came true was at least called possible. */
function isBorneOut(plan: DrainPlan, { hangs, stranded }: Reality) {
  if (plan.hangs === (hangs ? 'no' : 'yes')) return false;
  if (stranded === undefined) return true;
  return (
    plan.strands !== (stranded.length > 0 ? 'no' : 'yes') &&
    stranded.every((app) => plan.stranded.some(({ name }) => name === app)) &&
    plan.stranded.every(({ name, certain }) => !certain || stranded.includes(name))
  );
}

async function trial(cluster: TestCluster, seed: number, mirrored: Mirror): Promise<Trial> {
  const scenario = generate(seed, uniqueName(`drain-${seed}`));
  const stage = new Stage(cluster, scenario, mirrored);
  try {
    await stage.build();
    const before = stage.describe();
    const plan = await planOf(cluster, scenario);
    const reality = await drain(cluster, stage, scenario);
    const { verdict, hangs, strands } = plan;
    const agrees = isBorneOut(plan, reality);
    return {
      seed,
      predicted: verdict === 'fine' ? 'pass' : verdict === 'depends' ? 'warn' : 'deny',
      said: [...plan.blocked, ...plan.stranded].map(
        (one) => `${one.name}${one.certain ? '' : ' (maybe)'}: ${one.message}`,
      ),
      failed: reality.hangs || Boolean(reality.stranded?.length),
      namesCause: agrees,
      details: { plan: { verdict, hangs, strands }, agrees, reality, before, after: stage.describe(), ...scenario },
    };
  } catch (error) {
    throw new Error(`Seed ${seed} could not be run, with the Pods ${stage.describe().join(', ')}`, { cause: error });
  } finally {
    await stage.clear();
  }
}

/** A plan that says `depends` has not agreed with anything, so those are counted apart. */
export function scoreOf(trials: Trial[]) {
  const all = trials.map(({ seed, details }) => ({
    seed,
    ...(details as { plan: DrainPlan; reality: Reality; agrees: boolean }),
  }));
  const seedsOf = (is: (one: (typeof all)[number]) => boolean) => all.filter(is).map(({ seed }) => seed);
  return {
    hung: seedsOf(({ reality }) => reality.hangs),
    stranded: seedsOf(({ reality }) => !reality.hangs && reality.stranded!.length > 0),
    agreed: seedsOf(({ plan, agrees }) => agrees && plan.verdict !== 'depends'),
    undecided: seedsOf(({ plan, agrees }) => agrees && plan.verdict === 'depends'),
    disagreed: seedsOf(({ agrees }) => !agrees),
    missedHangs: seedsOf(({ plan, reality }) => reality.hangs && plan.hangs === 'no'),
  };
}

export const suite: Suite = {
  size: 200,
  falseAlarmFrom: 'deny',
  leastFound: LEAST_AGREEMENT,
  async run(cluster, seeds) {
    for (const [name, value] of Object.entries(PRIORITIES))
      await cluster.api.create({ ...ref('scheduling.k8s.io/v1', 'PriorityClass', undefined, name), value });
    const mirrored = mirror(cluster);
    return inTurns(seeds, (seed) => trial(cluster, seed, mirrored), AT_ONCE).finally(mirrored.stop);
  },
  summarize(trials) {
    const { hung, stranded, agreed, undecided, disagreed, missedHangs } = scoreOf(trials);
    const listed = (seeds: number[]) => `${seeds.length}${seeds.length > 0 ? ` (seeds ${seeds.join(', ')})` : ''}`;
    return {
      wrong: trials.filter(({ seed }) => disagreed.includes(seed)),
      hedged: trials.filter(({ seed }) => undecided.includes(seed)),
      lines: [
        `in reality ${hung.length} hung, and ${stranded.length} more stranded a Pod`,
        `the plan agreed in ${agreed.length}, and disagreed in ${listed(disagreed)}`,
        `it said that the result depends on the scheduler in ${listed(undecided)}`,
        `it missed a hang in ${listed(missedHangs)}`,
      ],
      complaints: [
        ...(missedHangs.length > 0 ? ['a hang was missed'] : []),
        ...(agreed.length < LEAST_AGREEMENT * (agreed.length + disagreed.length) ? ['too few plans agreed'] : []),
      ],
    };
  },
};
