import { EMPTY_MAP } from '../../base/decode.ts';
import { InputError } from '../../base/input-error.ts';
import { count } from '../../base/wording.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { Policy } from '../../policy/policy.ts';
import { printJson } from '../../report/json.ts';
import { nodeFit } from '../../rules/scheduling/node-fit.ts';
import { fitOptions, type FitOptions } from '../../rules/scheduling/node-pools.ts';
import { DrainFacts } from '../../simulate/drain/facts.ts';
import { forecastDrain } from '../../simulate/drain/forecast.ts';
import { MUTATOR_KINDS } from '../../simulate/pod/other-mutators.ts';
import type { KindName } from '../../snapshot/kinds.ts';
import { ClusterView, UnknownState } from '../../snapshot/view.ts';
import type { PlanAnswer } from '../answer.ts';
import { readPlanCluster, type OnProgress, type PlanCluster, type PlanSource } from '../cluster.ts';
import { chooseNodes, type NodeChoice } from './nodes.ts';
import { assumptionsOf, kubectlFlagsOf } from './notes.ts';
import { sectionsOf, verdictOf, type DrainPlan } from './result.ts';
import { specPredictor } from './specs.ts';
import { renderText } from './text.ts';

export interface DrainRequest extends NodeChoice {
  readonly each: boolean;
  /** That of an installed Plimsoll, which patches the new Pods and may declare Node pools. */
  readonly policy?: Policy | undefined;
}

/** Without any of these, a drain that hangs could pass for fine. */
const KINDS: readonly KindName[] = [
  'Node',
  'Namespace',
  'Pod',
  'PodDisruptionBudget',
  'ResourceQuota',
  'LimitRange',
  'PriorityClass',
  'PersistentVolumeClaim',
  'PersistentVolume',
  'StorageClass',
  'NodePool',
  'DeviceClass',
  ...WORKLOAD_KINDS,
];

const OPTIONAL_KINDS: readonly KindName[] = [
  'ServiceAccount',
  'RuntimeClass',
  'ControllerRevision',
  'CSIDriver',
  'ResourceSlice',
  // Cluster Autoscaler reports in one.
  'ConfigMap',
  ...MUTATOR_KINDS,
];

function fitOptionsOf(policy: Policy | undefined): FitOptions {
  const target = { namespace: '', namespaceLabels: EMPTY_MAP, labels: EMPTY_MAP, lineage: [{ kind: '', name: '' }] };
  return fitOptions.parse(policy?.settingsFor(target).find(({ rule }) => rule.id === nodeFit.id)?.options ?? {});
}

/** For a cluster that has been read. `facts` must have seen its objects. */
export function drainPlanOf(request: DrainRequest, read: PlanCluster, facts: DrainFacts): DrainPlan {
  const { snapshot } = read;
  const { each, policy } = request;
  const { nodePools: declaredPools, schedulers } = fitOptionsOf(policy);
  const drain = { nodes: chooseNodes(request, read), each, declaredPools };
  const context = { cluster: new ClusterView(snapshot), facts, specOf: specPredictor(snapshot, policy) };
  const forecast = forecastDrain(snapshot, drain, context);
  const forecasted = { snapshot, facts, drain, forecast };
  return {
    verdict: verdictOf(forecast),
    hangs: forecast.hangs,
    strands: forecast.strands,
    nodes: drain.nodes.map(({ name }) => name),
    each,
    evictions: forecast.evicted.length,
    runs: forecast.runs,
    ...sectionsOf(forecast),
    kubectlFlags: kubectlFlagsOf(forecasted),
    notes: [...read.notes, ...assumptionsOf(forecasted, schedulers)],
  };
}

export async function planDrain(
  request: DrainRequest,
  source: PlanSource,
  onProgress: OnProgress,
): Promise<PlanAnswer> {
  const facts = new DrainFacts();
  const needs = { kinds: KINDS, optionalKinds: OPTIONAL_KINDS, namespaces: 'all', onObject: facts.note } as const;
  const read = await readPlanCluster(source, needs, onProgress);
  onProgress(() => `Planning the drain among ${count(read.snapshot.nodeIndex.nodes.length, 'Node')}`);
  try {
    const plan = drainPlanOf(request, read, facts);
    return {
      hasTrouble: plan.verdict !== 'fine',
      render: (format, paint) => (format === 'json' ? printJson(plan) : renderText(plan, paint)),
    };
  } catch (error) {
    throw error instanceof UnknownState ? new InputError(`cannot plan: it ${error.message}`) : error;
  }
}
