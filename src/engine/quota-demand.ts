import { isScalable } from '../kube/objects/autoscaler.ts';
import { larger, type Milli } from '../kube/core/quantity.ts';
import { paceOf } from '../kube/workload/strategy.ts';
import { describeWorkload, type Workload } from '../kube/workload/workload.ts';
import { keyOf, linesIn, type QuotaLimit } from '../rules/quota/ledger.ts';
import { growthOf, outlookOf } from '../rules/quota/outlook.ts';
import { autoscalersOf } from '../snapshot/autoscalers.ts';
import { ClusterView } from '../snapshot/view.ts';
import { topWorkloads } from '../snapshot/workloads.ts';
import type { Environment } from './evaluation.ts';
import { RuleRunner } from './rule-runner.ts';
import { locate, locateWorkload } from './policy-target.ts';

/** What a namespace asks of one limit of one quota. Each amount includes what is used. */
export interface QuotaDemand {
  readonly line: QuotaLimit;
  /** Once every workload has all its replicas. */
  wanted: Milli;
  /** What the largest surge of any one rollout adds to that. */
  surge: Milli;
  surgingWorkload: string | undefined;
  /** With every autoscaler at its maximum. Undefined where none draws on this limit. */
  atMaximum: Milli | undefined;
}

function addWorkload(
  workload: Workload,
  demands: Map<string, QuotaDemand>,
  extra: Map<string, Milli>,
  hearing: RuleRunner,
): void {
  const context = hearing.contextWith(undefined);
  const lines = [...demands.values()].map(({ line }) => line);
  const { kind, replicas = 0, strategy: rollout } = workload;
  const change = { workload, old: workload, pod: context.podOf(workload) };
  const outlook = outlookOf(change, lines, context);
  const growth = new Map(growthOf(outlook, replicas).map(([line, amount]) => [keyOf(line), larger(amount, 0n)]));
  for (const [key, demand] of demands) demand.wanted += growth.get(key) ?? 0n;

  for (const { line, plan, each } of outlook.pods) {
    const demand = demands.get(keyOf(line));
    if (demand === undefined || rollout?.type !== 'RollingUpdate') continue;
    const surge = BigInt(Math.min(plan.wanted, paceOf(kind, rollout, plan.wanted).surge)) * each;
    if (surge > demand.surge) Object.assign(demand, { surge, surgingWorkload: describeWorkload(workload) });
  }

  const autoscalers = isScalable(kind) ? autoscalersOf(context.cluster, workload) : [];
  if (autoscalers.length === 0) return;
  const most = Math.max(replicas, ...autoscalers.map(({ maxReplicas }) => maxReplicas));
  const atMost = outlookOf({ ...change, workload: { ...workload, replicas: most } }, lines, context);
  for (const [line, amount] of growthOf(atMost, most)) {
    const key = keyOf(line);
    extra.set(key, (extra.get(key) ?? 0n) + larger(0n, amount - (growth.get(key) ?? 0n)));
  }
}

/** Jobs count as they run now. Throws UnknownState where quotas, Pods or autoscalers cannot be read. */
export function quotaDemandsIn(namespace: string, environment: Environment): QuotaDemand[] {
  const cluster = new ClusterView(environment.snapshot);
  const home = { kind: 'Namespace', namespace, name: namespace, labels: {}, owner: undefined };
  const context = new RuleRunner(environment, locate(home, undefined, environment)).contextWith(undefined);
  const demands = new Map<string, QuotaDemand>();
  for (const line of linesIn(namespace, context)) {
    demands.set(keyOf(line), { line, wanted: line.used, surge: 0n, surgingWorkload: undefined, atMaximum: undefined });
  }
  if (demands.size === 0) return [];
  const extra = new Map<string, Milli>();
  for (const workload of topWorkloads(cluster, namespace).filter(({ job: run }) => run === undefined)) {
    addWorkload(
      workload,
      demands,
      extra,
      new RuleRunner(environment, locateWorkload(workload, undefined, environment)),
    );
  }
  for (const [key, demand] of demands) {
    const added = extra.get(key);
    if (added !== undefined) demand.atMaximum = demand.wanted + added;
  }
  return [...demands.values()];
}
