import * as z from 'zod';
import { describePdb, keepsEveryPod, type Pdb } from '../../kube/objects/pdb.ts';
import type { Path } from '../../base/path.ts';
import { podLabelsOf } from '../../kube/workload/pod-labels.ts';
import { minReplicasPath, type Autoscaler } from '../../kube/objects/autoscaler.ts';
import { isWorkloadKind, templatePath, type Workload } from '../../kube/workload/workload.ts';
import { targetOf } from '../../snapshot/autoscalers.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { defineRule, type Context, type ObjectChange, type Problem } from '../rule.ts';
import { blockageOf, bySetting, type Blockage } from './blockage.ts';
import { BUDGET_NEEDS, budgetsNear, membersOf, podCount, selectsTemplate } from './members.ts';

const options = z.strictObject({
  allowSinglePod: z
    .boolean()
    .default(false)
    .describe('Pass a budget over a single Pod, for teams that hold drains on purpose until someone moves it.'),
});

type BudgetContext = Context<z.infer<typeof options>, (typeof BUDGET_NEEDS)[number]>;

function isAllowed({ members }: Blockage, { options: { allowSinglePod } }: BudgetContext): boolean {
  return allowSinglePod && members.reduce((sum, member) => sum + podCount(member), 0) === 1;
}

function problemOf(budget: Pdb, { reason, remedy }: Blockage, path: Path): Problem {
  const message = `${describePdb(budget)} will block drains: ${reason}`;
  return { path, message, remedy, key: budget.name, ceiling: 'warn' };
}

/** The blocked budgets over a workload. */
function* blockedOver(workload: Workload, context: BudgetContext): Generator<[Pdb, Blockage]> {
  const { cluster } = context;
  for (const budget of budgetsNear(cluster, workload.namespace, [podLabelsOf(workload)])) {
    if (!selectsTemplate(budget, workload)) continue;
    const blockage = blockageOf(budget, membersOf(cluster, budget, { proposed: workload }));
    if (blockage !== undefined && !isAllowed(blockage, context)) yield [budget, blockage];
  }
  cluster.expectKnown('PodDisruptionBudget');
}

function* checkAutoscaler({ record }: ObjectChange<Autoscaler>, context: BudgetContext): Generator<Problem> {
  const workload = targetOf(context.cluster, record);
  if (workload === undefined) return;
  for (const [budget, blockage] of blockedOver(workload, context)) {
    // What no minimum can cure has been said of the budget and the workload.
    if (blockage.cause === 'count') yield problemOf(budget, blockage, minReplicasPath(record));
  }
}

function* checkBudget({ record: budget }: ObjectChange<Pdb>, context: BudgetContext): Generator<Problem> {
  const { cluster } = context;
  if (budget.selector === undefined) return;
  const members = membersOf(cluster, budget);
  // Where a selector misses the workloads that are there, it is the selector that needs the attention.
  const isFirst = members.length === 0 && topWorkloads(cluster, budget.namespace).length === 0;
  const blockage = isFirst && keepsEveryPod(budget) ? bySetting(budget, []) : blockageOf(budget, members);
  if (blockage !== undefined && !isAllowed(blockage, context)) {
    const field = (['minAvailable', 'maxUnavailable'] as const).filter((name) => budget[name] !== undefined);
    const problem = problemOf(budget, blockage, ['spec', ...field]);
    yield blockage.cause === 'setting' ? { ...problem, ceiling: undefined } : problem;
  }
  cluster.expectKnown('Pod');
}

export const pdbBlocksDrain = defineRule({
  id: 'pdb-blocks-drain',
  summary: 'Finds PodDisruptionBudgets that allow no eviction.',
  why:
    'A drain evicts Pods and waits for as long as a budget refuses, which stalls Node upgrades and scale-down. The ' +
    "count covers all that the budget selects, with every Pod ready, at each workload's replicas or its autoscaler's " +
    'minimum (1 where that is 0). Percentages round up. `maxUnavailable` and percentages need Pods whose controller has ' +
    'replicas, so one Pod of a Job or a DaemonSet under such a budget blocks all the others. In `enforce`, only a ' +
    'budget that no number of replicas would satisfy is denied: a later object may cure the rest.',
  defaultMode: 'warn',
  options,
  needs: BUDGET_NEEDS,
  judgesScaleDown: true,
  example: {
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 4
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: nginx }] }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 8`,
    manifest: `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  minAvailable: 51%
  selector: { matchLabels: { app: web } }`,
  },

  *checkWorkload({ workload, old }, context) {
    if (workload.owner !== undefined && isWorkloadKind(workload.owner.kind)) return;
    for (const [budget, blockage] of blockedOver(workload, context)) {
      const own = blockage.members.find((member) => member.workload === workload);
      const isCounted = blockage.cause === 'count' && workload.job === undefined && workload.replicas !== undefined;
      const path = isCounted ? ['spec', 'replicas'] : [...templatePath(workload.kind), 'metadata', 'labels'];
      const problem = problemOf(budget, blockage, path);
      const awaitsAutoscaler = isCounted && old === undefined && own?.autoscaler === undefined;
      yield awaitsAutoscaler
        ? { ...problem, remedy: `${problem.remedy} (an autoscaler may simply come later)` }
        : problem;
    }
  },

  checkObject: {
    PodDisruptionBudget: checkBudget,
    HorizontalPodAutoscaler: checkAutoscaler,
    ScaledObject: checkAutoscaler,
  },
});
