import type { Pdb } from '../../kube/objects/pdb.ts';
import { groupBy } from '../../report/sentences.ts';
import { Budgets } from '../../simulate/drain/budgets.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import { describeBudget } from './budget-causes.ts';
import type { Words } from './causes.ts';
import { isOrphanedDaemonPod } from './daemons.ts';
import type { Forecasted } from './forecasted.ts';
import type { Entry } from './result.ts';
import { deadlockedOf, partingOf, sharedVolumesOf, type SharedVolume } from './shared-volumes.ts';

interface Hazard extends Words {
  readonly pod: PodRecord;
  readonly cause: string;
  readonly pdbs?: readonly Pdb[];
}

function describeDisk({ claim }: SharedVolume): string {
  return `the ReadWriteOnce volume of PVC "${claim.claim.name}"`;
}

function deadlocks(volume: SharedVolume, forecasted: Forecasted): Hazard[] {
  return deadlockedOf(volume, forecasted).map(({ pod, pdb }) => ({
    pod,
    cause: 'shared-volume',
    message: `${describeBudget(pdb)} waits for a new Pod, which cannot attach ${describeDisk(volume)} while this one uses it`,
    remedy: 'loosen the budget until all the Pods on the volume can go at once',
    pdbs: [pdb],
  }));
}

function partings(volume: SharedVolume, forecasted: Forecasted): Hazard[] {
  return partingOf(volume, forecasted).map((pod) => ({
    pod,
    cause: 'shared-volume',
    message: `the new Pods that share ${describeDisk(volume)} may get different Nodes, and only one Node can attach it`,
    remedy: 'keep them together with a required podAffinity, or use a ReadWriteMany volume',
  }));
}

/** The disruption controller allows nothing for a PDB that it fails to count, whatever the cause. */
function failedBudgets({ facts, census, forecast }: Forecasted, budgets: Budgets): Hazard[] {
  return forecast.evicted.flatMap((pod) => {
    const pdbs = pod.state === 'ready' ? census.pdbsOf(pod) : [];
    const failed = pdbs.find((pdb) => facts.ofPdb(pdb)?.hasFailedToSync);
    if (failed === undefined || budgets.blockOf(pod, pdbs) !== undefined) return [];
    const message = `${describeBudget(failed)} allows no eviction for as long as its status says SyncFailed`;
    return { pod, cause: 'sync-failed', message, remedy: 'read the cause in its conditions', pdbs };
  });
}

function heldDaemons({ snapshot, census, pods }: Forecasted, budgets: Budgets): Hazard[] {
  return pods
    .filter((pod) => isOrphanedDaemonPod(pod, snapshot) && budgets.blockOf(pod, census.pdbsOf(pod)) !== undefined)
    .map((pod) => ({
      pod,
      cause: 'orphaned-daemon',
      message: `kubectl finds no apps/v1 DaemonSet for the Pod and so evicts it, which ${census.pdbsOf(pod).map(describeBudget).join(' and ')} does not allow`,
      remedy: 'loosen the budget, or leave the Pod out with --pod-selector',
      pdbs: census.pdbsOf(pod),
    }));
}

function entriesOf(hazards: readonly Hazard[], { census }: Forecasted): Entry[] {
  const keyOf = ({ pod, cause }: Hazard): string => JSON.stringify([census.ownerOf(pod), cause]);
  return groupBy(hazards, keyOf).map((group) => {
    const [{ pod: first, cause, message, remedy, pdbs }] = group;
    const { kind, namespace, name } = census.ownerOf(first);
    return {
      kind,
      namespace,
      name,
      pods: [...new Set(group.map(({ pod }) => pod.name))].toSorted(),
      nodes: [...new Set(group.flatMap(({ pod }) => pod.nodeName ?? []))],
      certain: false,
      cause,
      message,
      remedy,
      ...(pdbs && { pdbs: pdbs.map((pdb) => pdb.name) }),
    };
  });
}

/** Trouble that shows in the cluster as it stands. The runs do not play it through, so none of it is certain. */
export function hazardsOf(forecasted: Forecasted): Record<'blocked' | 'stranded', Entry[]> {
  const volumes = sharedVolumesOf(forecasted);
  const budgets = new Budgets(forecasted.census, forecasted.facts);
  const blocked = [
    ...volumes.flatMap((volume) => deadlocks(volume, forecasted)),
    ...failedBudgets(forecasted, budgets),
    ...heldDaemons(forecasted, budgets),
  ];
  const stranded = volumes.flatMap((volume) => partings(volume, forecasted));
  return { blocked: entriesOf(blocked, forecasted), stranded: entriesOf(stranded, forecasted) };
}
