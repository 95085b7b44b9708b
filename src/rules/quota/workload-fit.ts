import type { Path } from '../../base/path.ts';
import { ONE, type Milli } from '../../kube/core/quantity.ts';
import { countsPods } from '../../kube/admission/quota.ts';
import { WORKLOAD_TYPES, type Workload } from '../../kube/workload/workload.ts';
import type { Problem } from '../rule.ts';
import { count, either } from '../../base/wording.ts';
import { doubtAbout } from './doubts.ts';
import { Forecast, greatestUpTo } from './forecast.ts';
import { describeAmount, describeQuota, isCounted, keyOf, show, type QuotaContext } from './ledger.ts';
import { HELD_FOR_NOW, passingForWorkload } from './passing.ts';
import { heldBackOf, planOf, withEditedTemplate } from './plan.ts';
import { lowerPod, raiseQuota } from './remedies.ts';

export function countPath({ kind }: Workload): Path {
  const { specPath, countField = 'template' } = WORKLOAD_TYPES[kind];
  return [...specPath, countField];
}

function describeWanted({ kind, job: run }: Workload, wanted: number): string {
  if (kind === 'DaemonSet') return wanted === 1 ? 'a Pod on 1 Node needs' : `Pods on ${wanted} Nodes need`;
  if (run === undefined) return wanted === 1 ? '1 replica needs' : `${wanted} replicas need`;
  return wanted === 1 ? 'its Pod needs' : `${wanted} Pods at once need`;
}

/** `ResourceQuota "small" has 100Mi free`, where what the workload holds counts as free. */
export function describeRoom({ line, room, held, plan }: Forecast): string {
  return `${describeQuota(line)} has ${show(room, line)} ${held > 0n ? `for this ${plan.workload.kind}` : 'free'}`;
}

/** A smaller Pod with which all replicas fit and the rollout to it, if one is needed, finishes. */
export function smallerPod(forecast: Forecast, context: QuotaContext, running = forecast.plan.wanted): string[] {
  const { plan, line, each } = forecast;
  if (countsPods(line.key) || (plan.workload.kind === 'Job' && plan.old !== undefined)) return [];
  const edited = new Forecast(withEditedTemplate(plan), line);
  // A new template does not reach the Pods that are added below a partition.
  if (plan.old !== undefined && edited.plan.staying.length < heldBackOf(plan.workload, plan.wanted)) return [];
  const most = greatestUpTo(
    each,
    (one) => edited.shortfall({ each: one }) === 0n && edited.rolloutShortfall({ each: one, wanted: running }) === 0n,
  );
  return lowerPod(line, plan.pod.spec, { each, most }, context);
}

/** An update that asks for no more than before, and keeps as many Pods running, is a way out and must pass. */
function isNoWorse(forecast: Forecast, context: QuotaContext): boolean {
  const { old, wanted, staying, outgoing, workload } = forecast.plan;
  if (old === undefined || old.paused || forecast.capacity() < Math.min(wanted, staying.length + outgoing.length)) {
    return false;
  }
  const before = new Forecast(planOf({ workload: old, old, pod: context.podOf(old) }, context), forecast.line);
  return (
    wanted <= before.plan.wanted && (forecast.each <= before.each || workload.templateDigest === old.templateDigest)
  );
}

function overLine(forecast: Forecast, replicasThatFit: number, context: QuotaContext): Problem {
  const { plan, line } = forecast;
  const { workload, wanted } = plan;
  const lacking = forecast.shortfall();
  const passing = passingForWorkload(line, context, plan.holdings);
  const capacity = forecast.capacity();
  // A Job gets on as long as one Pod at a time can run.
  const isBlocked = forecast.shortfall({ wanted: workload.job === undefined ? wanted : 1 }) > passing;
  const { countField } = WORKLOAD_TYPES[workload.kind];
  const fewer =
    countField === undefined
      ? `narrow its nodeSelector to ${count(replicasThatFit, 'Node')}`
      : `set ${countField} to ${replicasThatFit}`;
  const queues = workload.job !== undefined && capacity > 0 ? ', so the rest must queue' : '';
  const caveat = lacking <= passing ? `, ${HELD_FOR_NOW}` : doubtAbout(forecast, context);
  return {
    path: countPath(workload),
    message: `${describeWanted(workload, wanted)} ${describeAmount(forecast.settled(), line)}, but ${describeRoom(forecast)}, enough for ${capacity || 'none'}${caveat || queues}`,
    remedy: either([
      ...(replicasThatFit > 0 ? [fewer] : []),
      ...smallerPod(forecast, context),
      raiseQuota(line, lacking),
    ]),
    key: keyOf(line),
    excess: lacking,
    refusedByKubernetes: true,
    ceiling: isBlocked && caveat === '' && isCounted(line) && !isNoWorse(forecast, context) ? undefined : 'warn',
  };
}

/** `count/pods` also counts a Job's finished Pods, so there the Job needs room for all its completions. */
function overCompletions(forecast: Forecast, context: QuotaContext): Problem | undefined {
  const { plan, line, room } = forecast;
  const { job: run, kind } = plan.workload;
  if (line.key !== 'count/pods' || run?.completions === undefined || plan.wanted === 0) return undefined;
  const needed = run.completions - (plan.old?.job?.succeeded ?? 0);
  const lacking: Milli = BigInt(needed) * ONE - room;
  if (lacking <= 0n || needed <= plan.wanted) return undefined;
  const isCertain = isCounted(line) && lacking > passingForWorkload(line, context, plan.holdings);
  return {
    path: [...WORKLOAD_TYPES[kind].specPath, 'completions'],
    message: `${count(needed, 'completion')} need ${describeAmount(BigInt(needed) * ONE, line)}, which counts finished Pods too, but ${describeRoom(forecast)}`,
    remedy: raiseQuota(line, lacking),
    key: keyOf(line),
    excess: lacking,
    refusedByKubernetes: true,
    ceiling: isCertain && (plan.old === undefined || plan.old.paused) ? undefined : 'warn',
  };
}

/** The lines that cannot hold all of a workload's Pods once it has settled. */
export function* workloadOverQuota(
  forecasts: readonly Forecast[],
  mostReplicas: number,
  context: QuotaContext,
): Iterable<Problem> {
  for (const forecast of forecasts) {
    const problem = overCompletions(forecast, context);
    if (problem !== undefined) yield problem;
    else if (forecast.shortfall() > 0n) yield overLine(forecast, mostReplicas, context);
  }
}
