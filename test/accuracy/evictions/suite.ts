import { check } from '../../rules/cases.ts';
import { ref } from '../../support/api-client.ts';
import { addNode, startKubelet } from '../../support/kubelet.ts';
import { uniqueName, type TestCluster } from '../../support/test-cluster.ts';
import type { Suite, Trial } from '../suite.ts';
import { generate, NODES, type Scenario } from './generate.ts';
import { isRunning, Stage } from './stage.ts';

const AT_ONCE = 8;
// An empty selector is a matter of policy, and fails nothing.
const POLICY = { rules: { 'pdb-selector': { allowEmpty: true } } };

const OUTCOMES: Record<number, string> = { 201: 'evicted', 429: 'refused by the budget', 500: 'under two budgets' };
/** A failure counts as found only if the warning names its cause. */
const WARNINGS: Record<string, RegExp> = {
  'refused by the budget': /will block drains/,
  'under two budgets': /overlap on/,
  'selects nothing': /protects nothing/,
};

/** Applies all but the last arrivals, then asks Plimsoll about each of these before applying it. */
async function apply(stage: Stage, { sources, budgets, last }: Scenario) {
  const first = sources[0]!;
  const arrivals = { budget: [budgets[0]], workload: first.objects, autoscaler: [budgets[0], first.hpa] }[last];
  const all = [...sources.flatMap(({ objects, hpa }) => [...objects, ...(hpa ? [hpa] : [])]), ...budgets];
  // An HPA that is there from the start may already have raised the replicas, so the first wait comes before it.
  const [hpas, rest] = [true, false].map((wanted) =>
    all.filter((one) => !arrivals.includes(one) && (one.kind === 'HorizontalPodAutoscaler') === wanted),
  );
  await stage.create(rest!);
  await stage.settle(last === 'workload' ? sources.slice(1) : sources);
  await stage.create(hpas!);
  const warnings: string[] = [];
  for (const object of arrivals) {
    const [{ findings, errors }] = check([stage.place(object)], { state: await stage.state(), policy: POLICY }) as any;
    if (errors.length > 0) throw new Error(JSON.stringify(errors));
    for (const { rule, action, message } of findings)
      if (rule.startsWith('pdb-') && action === 'warn') warnings.push(message);
    await stage.create([object]);
  }
  return warnings;
}

/** There are no metrics, so this does what each HPA would do at low load. */
async function lowerLoad(stage: Stage, { sources }: Scenario) {
  const lowest = sources.map((one) => (one.hpa && one.pods > 0 ? { ...one, pods: one.hpa.spec.minReplicas } : one));
  for (const { hpa, objects, pods } of lowest) if (hpa) await stage.scale(objects[0], pods);
  await stage.settle(lowest);
}

async function outcomeOf(stage: Stage, { sources, budgets, last }: Scenario) {
  const selector = last === 'workload' ? { matchLabels: { source: sources[0]!.name } } : budgets[0].spec.selector;
  const pods = await stage.pods(selector);
  if (pods.some(isRunning)) {
    const status = await stage.evict(pods.filter(isRunning));
    if (!(status in OUTCOMES)) throw new Error(`An eviction gave ${status}`);
    return OUTCOMES[status]!;
  }
  // A budget over a workload at zero is idle, not wrong.
  const woken = sources
    .filter((one) => one.pods === 0)
    .map((one) => ({ ...one, pods: one.hpa?.spec.minReplicas ?? 1 }));
  for (const { objects, pods: replicas } of woken) await stage.scale(objects[0], replicas);
  await stage.settle(woken);
  return (await stage.pods(selector)).length === 0 ? 'selects nothing' : 'nothing to evict';
}

async function trial(cluster: TestCluster, seed: number, nodeSelector: object): Promise<Trial> {
  const scenario = generate(seed, nodeSelector);
  const stage = new Stage(cluster.api, await cluster.newNamespace({ prefix: `evictions-${seed}` }));
  const warnings = await apply(stage, scenario);
  await lowerLoad(stage, scenario);
  const statuses = await Promise.all(scenario.budgets.map((budget) => stage.counted(budget)));
  const outcome = await outcomeOf(stage, scenario);
  // Left in place, they would go on asking for metrics for the rest of the run.
  for (const { hpa } of scenario.sources) if (hpa) await cluster.api.delete(stage.place(hpa));
  const expected = WARNINGS[outcome];
  return {
    seed,
    said: warnings,
    predicted: warnings.length > 0 ? 'warn' : 'pass',
    namesCause: warnings.some((warning) => expected?.test(warning)),
    failed: expected !== undefined,
    details: { outcome, statuses, ...scenario },
  };
}

export const suite: Suite = {
  size: 300,
  falseAlarmFrom: 'warn',
  leastFound: 0.99,
  async run(cluster, seeds) {
    const pool = uniqueName('evictions');
    const nodes = Array.from({ length: NODES }, (_, index) => `${pool}-${index}`);
    for (const name of nodes) await addNode(cluster, name, { labels: { pool } });
    const stopKubelet = startKubelet(cluster);
    const waiting = [...seeds];
    const trials: Trial[] = [];
    const work = async () => {
      while (waiting.length > 0) trials.push(await trial(cluster, waiting.shift()!, { pool }));
    };
    try {
      await Promise.all(Array.from({ length: AT_ONCE }, work));
    } finally {
      stopKubelet();
      for (const name of nodes) await cluster.api.delete(ref('v1', 'Node', undefined, name));
    }
    return trials.toSorted((a, b) => a.seed - b.seed);
  },
};
