import { nameSome } from '../../base/wording.ts';
import type { Effect, Finding } from '../../simulate/drain/findings.ts';
import type { Answer, DrainForecast } from '../../simulate/drain/forecast.ts';
import { wordsOfBlock, wordsOfStranding, type Words } from './causes.ts';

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

function detailsOf({ effect, owner }: Finding): Pick<Entry, 'cause' | 'message' | 'remedy' | 'pdbs'> {
  switch (effect.type) {
    case 'blocked': {
      const { block } = effect;
      const pdbs = 'pdbs' in block ? block.pdbs : 'pdb' in block ? [block.pdb] : [];
      return { cause: block.code, ...wordsOfBlock(block), pdbs: pdbs.map(({ name }) => name) };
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
            remedy: 'run two replicas or more under a PodDisruptionBudget',
          };
    case 'lost':
      return effect.cause === 'no-controller'
        ? { cause: effect.cause, message: 'it has no controller', remedy: 'keep its manifest, and create it again' }
        : {
            cause: effect.cause,
            message: 'the eviction makes the Job fail',
            remedy: 'let it finish first, or have its podFailurePolicy ignore DisruptionTarget',
          };
    case 'local-data': {
      const volumes = nameSome(effect.volumes.map(({ name, type }) => `${type} "${name}"`));
      const cause = effect.volumes.some(({ type }) => type !== 'hostPath') ? 'deleted' : 'left-behind';
      return { cause, message: `it loses what is in ${volumes}`, remedy: '' };
    }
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

function entryOf(finding: Finding): Entry {
  const { owner, pods, nodes, isCertain } = finding;
  const { kind, namespace, name } = owner;
  return {
    kind,
    namespace,
    name,
    pods: [...pods].toSorted(),
    nodes: [...nodes],
    certain: isCertain,
    ...detailsOf(finding),
  };
}

function byCertaintyAndName(a: Entry, b: Entry): number {
  const keyOf = ({ namespace, name, kind, cause }: Entry): string => `${namespace} ${name} ${kind} ${cause}`;
  return Number(b.certain) - Number(a.certain) || (keyOf(a) < keyOf(b) ? -1 : 1);
}

export function verdictOf({ hangs, strands }: DrainForecast): DrainPlan['verdict'] {
  if (hangs === 'yes') return 'hangs';
  if (strands === 'yes') return 'strands';
  return hangs === 'no' && strands === 'no' ? 'fine' : 'depends';
}

export function sectionsOf({ findings }: DrainForecast): Record<Section, Entry[]> {
  const of = (type: Effect['type']): Entry[] =>
    findings
      .filter(({ effect }) => effect.type === type)
      .map(entryOf)
      .toSorted(byCertaintyAndName);
  return {
    blocked: of('blocked'),
    stranded: of('stranded'),
    down: of('down'),
    notReplaced: of('lost'),
    localData: of('local-data'),
    preempted: of('preempted'),
    needNewNodes: of('new-node'),
    returning: of('returns'),
  };
}
