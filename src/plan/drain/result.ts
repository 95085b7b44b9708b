import { nameSome } from '../../base/wording.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { similarTypeOf } from '../../kube/workload/types.ts';
import type { Census } from '../../simulate/drain/census.ts';
import type { LocalVolume } from '../../simulate/drain/facts.ts';
import type { Effect, Finding, Owner } from '../../simulate/drain/findings.ts';
import type { Answer } from '../../simulate/drain/forecast.ts';
import { selectionsIn, type Selection } from './budget-causes.ts';
import { wordsOfBlock, wordsOfStranding, type Words } from './causes.ts';
import type { Forecasted } from './forecasted.ts';
import { hazardsOf } from './hazards.ts';

/** What the drain does to some Pods of one workload. */
export interface Entry extends Words {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly pods: readonly string[];
  readonly nodes: readonly string[];
  readonly certain: boolean;
  readonly cause: string;
  /** The names of the PodDisruptionBudgets that block it. */
  readonly pdbs?: readonly string[];
}

export type Section =
  'blocked' | 'stranded' | 'down' | 'notReplaced' | 'localData' | 'preempted' | 'needNewNodes' | 'returning';

/** What `-o json` prints. */
export interface DrainPlan extends Readonly<Record<Section, readonly Entry[]>> {
  readonly verdict: 'fine' | 'hangs' | 'strands' | 'depends';
  readonly hangs: Answer;
  readonly strands: Answer;
  readonly nodes: readonly string[];
  readonly each: boolean;
  readonly evictions: number;
  readonly runs: number;
  /** Those without which `kubectl drain` refuses to start. */
  readonly kubectlFlags: readonly string[];
  readonly notes: readonly string[];
}

type Details = Pick<Entry, 'cause' | 'message' | 'remedy' | 'pdbs'>;

/** What the words need to know of the cluster before the drain. */
interface Before {
  readonly census: Census;
  readonly selectionOf: (pdb: Pdb) => Selection;
}

function remedyForGap(owner: Owner, { census }: Before): string {
  const pods = similarTypeOf(owner)?.pods;
  if (pods === 'to-completion' || pods === 'scheduled') return 'let it finish first';
  return (census.workloadOf(owner)?.replicas ?? 0) > 1
    ? 'have a PodDisruptionBudget keep one of its Pods'
    : 'run two replicas or more under a PodDisruptionBudget';
}

function detailsOfLocalData(volumes: readonly LocalVolume[]): Details {
  const clause = (verb: string, some: readonly LocalVolume[]): string[] =>
    some.length === 0 ? [] : [`${verb} the data in ${nameSome(some.map(({ name, type }) => `${type} "${name}"`))}`];
  const deleted = volumes.filter(({ type }) => type !== 'hostPath');
  const left = volumes.filter(({ type }) => type === 'hostPath');
  return {
    cause: deleted.length > 0 ? 'deleted' : 'left-behind',
    message: `it ${[...clause('loses', deleted), ...clause('leaves behind', left)].join(', and ')}`,
    remedy: '',
  };
}

function detailsOf({ effect, owner }: Finding, before: Before): Details {
  switch (effect.type) {
    case 'blocked': {
      const { block } = effect;
      const pdbs = 'pdbs' in block ? block.pdbs : 'pdb' in block ? [block.pdb] : [];
      return { cause: block.code, ...wordsOfBlock(block, before.selectionOf), pdbs: pdbs.map(({ name }) => name) };
    }
    case 'stranded': {
      const { message, remedy } = wordsOfStranding(effect.stranding, owner.namespace);
      const until = effect.endsWithStep ? 'until the Node is back, ' : '';
      return { cause: effect.stranding.code, message: until + message, remedy };
    }
    case 'down':
      return effect.isForGood
        ? { cause: 'for-good', message: 'it is left without a ready Pod', remedy: '' }
        : {
            cause: 'until-replaced',
            message: 'it has no ready Pod until a new one has started',
            remedy: remedyForGap(owner, before),
          };
    case 'lost':
      return effect.cause === 'no-controller'
        ? { cause: effect.cause, message: 'it has no controller', remedy: 'keep its manifest, and create it again' }
        : {
            cause: effect.cause,
            message: 'the eviction makes the Job fail',
            remedy: 'let it finish first, or have its podFailurePolicy ignore DisruptionTarget',
          };
    case 'local-data':
      return detailsOfLocalData(effect.volumes);
    case 'preempted':
      return { cause: 'priority', message: 'a Pod of a higher priority takes its place', remedy: '' };
    case 'new-node':
      return { cause: 'autoscaler', message: 'it waits for an autoscaler to add a Node', remedy: '' };
    case 'returns':
      return {
        cause: 'tolerates-cordon',
        message: 'the new Pod tolerates the cordon, and lands on a drained Node',
        remedy: 'narrow its tolerations',
      };
  }
}

function entryOf(finding: Finding, before: Before): Entry {
  const { owner, pods, nodes, isCertain } = finding;
  const { kind, namespace, name } = owner;
  return {
    kind,
    namespace,
    name,
    pods: [...pods].toSorted(),
    nodes: [...nodes],
    certain: isCertain,
    ...detailsOf(finding, before),
  };
}

function byCertaintyAndName(a: Entry, b: Entry): number {
  const keyOf = ({ namespace, name, kind, cause }: Entry): string => `${namespace} ${name} ${kind} ${cause}`;
  return Number(b.certain) - Number(a.certain) || (keyOf(a) < keyOf(b) ? -1 : 1);
}

function verdictOf(hangs: Answer, strands: Answer): DrainPlan['verdict'] {
  if (hangs === 'yes') return 'hangs';
  if (strands === 'yes') return 'strands';
  return hangs === 'no' && strands === 'no' ? 'fine' : 'depends';
}

export function answersOf(
  { forecast }: Forecasted,
  { blocked, stranded }: Record<Section, readonly Entry[]>,
): Pick<DrainPlan, 'verdict' | 'hangs' | 'strands'> {
  const hangs = forecast.hangs === 'no' && blocked.length > 0 ? 'maybe' : forecast.hangs;
  const strands = forecast.strands === 'no' && stranded.length > 0 ? 'maybe' : forecast.strands;
  return { verdict: verdictOf(hangs, strands), hangs, strands };
}

export function sectionsOf(forecasted: Forecasted): Record<Section, Entry[]> {
  const { snapshot, census, forecast } = forecasted;
  const before = { census, selectionOf: selectionsIn(snapshot, census) };
  const hazards = hazardsOf(forecasted);
  const of = (type: Effect['type'], more: readonly Entry[] = []): Entry[] =>
    forecast.findings
      .filter(({ effect }) => effect.type === type)
      .map((finding) => entryOf(finding, before))
      .concat(more)
      .toSorted(byCertaintyAndName);
  return {
    blocked: of('blocked', hazards.blocked),
    stranded: of('stranded', hazards.stranded),
    down: of('down'),
    notReplaced: of('lost'),
    localData: of('local-data'),
    preempted: of('preempted'),
    needNewNodes: of('new-node'),
    returning: of('returns'),
  };
}
