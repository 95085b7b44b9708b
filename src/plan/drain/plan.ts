import { EMPTY_MAP, type JsonObject } from '../../base/decode.ts';
import { InputError } from '../../base/input-error.ts';
import { count } from '../../base/wording.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { Policy } from '../../policy/policy.ts';
import { printJson } from '../../report/json.ts';
import { nodeFit } from '../../rules/scheduling/node-fit.ts';
import { fitOptions, type FitOptions } from '../../rules/scheduling/node-pools.ts';
import { Census } from '../../simulate/drain/census.ts';
import { DrainFacts } from '../../simulate/drain/facts.ts';
import { forecastDrain } from '../../simulate/drain/forecast.ts';
import { MUTATOR_KINDS } from '../../simulate/pod/other-mutators.ts';
import type { KindName } from '../../snapshot/kinds.ts';
import { ClusterView, UnknownState } from '../../snapshot/view.ts';
import type { PlanAnswer } from '../answer.ts';
import { readPlanCluster, type OnProgress, type PlanCluster, type PlanSource } from '../cluster.ts';
import { chooseNodes, type NodeChoice } from './nodes.ts';
import { assumptionsOf, kubectlFlagsOf } from './notes.ts';
import { answersOf, sectionsOf, type DrainPlan } from './result.ts';
import { specPredictor } from './specs.ts';
import { StateCheck } from './state.ts';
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
  const names = new Set<string | undefined>(drain.nodes.map(({ name }) => name));
  const pods = snapshot.list('Pod', '').filter(({ nodeName }) => names.has(nodeName));
  const forecasted = { snapshot, facts, census: new Census(context.cluster), drain, pods, forecast };
  const sections = sectionsOf(forecasted);
  return {
    ...answersOf(forecasted, sections),
    nodes: drain.nodes.map(({ name }) => name),
    each,
    evictions: forecast.evicted.length,
    runs: forecast.runs,
    ...sections,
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
  const check = new StateCheck();
  const onObject = (kind: KindName, object: JsonObject): void => {
    facts.note(kind, object);
    check.note(kind, object);
  };
  const needs = { kinds: KINDS, optionalKinds: OPTIONAL_KINDS, namespaces: 'all', onObject } as const;
  const read = await readPlanCluster(source, needs, onProgress);
  // A Node that does not exist is the first thing to say.
  const nodes = chooseNodes(request, read);
  if (source.state?.length) check.require(read.snapshot, facts, nodes);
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
