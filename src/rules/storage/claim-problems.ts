import type { Path } from '../../base/path.ts';
import { count, either, joinWords } from '../../base/wording.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import { formatSelector } from '../../kube/core/selector.ts';
import {
  claimKey,
  FREE_VOLUMES,
  RELEASED_VOLUMES,
  type PersistentVolume,
} from '../../kube/objects/persistent-volume.ts';
import { defaultStorageClass } from '../../kube/objects/storage-class.ts';
import type { WorkloadKind } from '../../kube/workload/types.ts';
import type { Binding, Lack, OpenBinding, StorageKind } from '../../simulate/storage/binding.ts';
import type { PodClaim } from '../../simulate/storage/pod-claims.ts';
import { holdAgainst, misfitsOf, type Misfit, type NamedClaim } from '../../simulate/storage/volume-match.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { nearlyNamed } from '../near-miss.ts';
import type { Absence, Problem } from '../problem.ts';

type View = ClusterView<StorageKind | WorkloadKind>;

/** A claim, as a message names it. */
export interface ClaimInWords {
  readonly who: string;
  readonly claim: NamedClaim;
  readonly binding: Binding;
  readonly path: Path;
}

interface Words {
  readonly text: string;
  readonly remedy: string;
}

export const STAYS_PENDING = 'will stay Pending';

/** Guides give this class, which is never created, to a claim and the volume that comes with it. */
const CLASS_BY_CONVENTION = 'manual';
/** Up to this many, a cluster's volumes are listed again before a warning says that none fits. */
const MOST_VOLUMES_REREAD = 500;

export function describeClaim({ source, volume, pvc }: PodClaim): string {
  if (pvc !== undefined) return `PVC "${pvc.name}"`;
  return `${source === 'template' ? 'claim template' : 'ephemeral volume'} "${volume}"`;
}

const classInWords = (name: string | undefined): string => (name ? `class "${name}"` : 'no class');
const modeOf = ({ isBlock }: { readonly isBlock: boolean }): string => (isBlock ? 'Block' : 'Filesystem');

/** Follows the volume's name. */
function describeMisfit(misfit: Misfit, volume: PersistentVolume, claim: NamedClaim, className: string): Words {
  switch (misfit) {
    case 'released':
      return { text: 'is still reserved for a deleted claim', remedy: "remove the volume's claimRef" };
    case 'taken':
      return { text: 'belongs to another claim', remedy: 'name another volume' };
    case 'deleting':
      return { text: 'is being deleted', remedy: 'recreate the volume' };
    case 'class':
      return {
        text: `has ${classInWords(volume.storageClass)} but the claim has ${classInWords(className)}`,
        remedy: `set storageClassName to "${volume.storageClass}"`,
      };
    case 'size': {
      const [held, asked] = [volume.capacity, claim.storage].map((amount) =>
        formatQuantity(amount, 'ephemeral-storage'),
      );
      return { text: `holds only ${held} of the ${asked} requested`, remedy: `request ${held}` };
    }
    case 'access-modes':
      return {
        text: `offers ${joinWords(volume.accessModes)}, not ${joinWords(claim.accessModes.filter((mode) => !volume.accessModes.includes(mode)))}`,
        remedy: 'give both the same accessModes',
      };
    case 'volume-mode':
      return {
        text: `has volumeMode ${modeOf(volume)}, not ${modeOf(claim)}`,
        remedy: 'give both the same volumeMode',
      };
    case 'attributes-class':
      return { text: 'has another VolumeAttributesClass', remedy: 'give both the same volumeAttributesClassName' };
    case 'selector':
      return {
        text: `does not match the selector ${formatSelector(claim.selector ?? {})}`,
        remedy: 'correct the selector',
      };
  }
}

interface NearVolume extends Words {
  /** Whether it was evidently meant for the claim, and is not just any free one. */
  readonly isMeant: boolean;
}

/** A volume that one thing alone keeps from the claim. One of its class comes first. */
function nearestVolume(claim: NamedClaim, { className, lack }: OpenBinding, cluster: View): NearVolume | undefined {
  const volumes = cluster.forHint('PersistentVolume');
  const near = [claimKey(claim), FREE_VOLUMES, RELEASED_VOLUMES]
    .flatMap((key) => volumes.find(key))
    .flatMap((volume) => {
      const hold = holdAgainst(volume, claim);
      const [misfit, ...more] = [...(hold ? [hold] : []), ...misfitsOf(volume, claim, className)];
      return misfit === undefined || more.length > 0 ? [] : [{ volume, misfit }];
    });
  // Whoever names a class that exists wants no volume of another.
  const isChosen =
    lack?.code === 'many-writers' && className !== defaultStorageClass(cluster.forHint('StorageClass').list(''));
  const { volume, misfit } = near.find((one) => one.misfit !== 'class') ?? (isChosen ? undefined : near[0]) ?? {};
  if (volume === undefined || misfit === undefined) return undefined;
  const { text, remedy } = describeMisfit(misfit, volume, claim, className);
  const isRelated =
    className !== '' || misfit === 'released' || volume.name.includes(claim.name.replace(/-(?:pvc|claim)$/, ''));
  return { text: `PersistentVolume "${volume.name}" ${text}`, remedy, isMeant: misfit !== 'class' && isRelated };
}

function describeLack(lack: Lack, className: string, cluster: View): Words {
  const storageClass = `StorageClass "${className}"`;
  switch (lack.code) {
    case 'no-default':
      return {
        text: 'it names no StorageClass and the cluster has no default',
        remedy: 'set storageClassName, or mark a class as the default',
      };
    case 'classless':
      return { text: 'storageClassName "" asks for an existing volume', remedy: 'create a PersistentVolume' };
    case 'no-class': {
      const near = nearlyNamed<'StorageClass', never>(
        cluster,
        { kind: 'StorageClass', namespace: '', name: className },
        undefined,
      );
      const usual = defaultStorageClass(cluster.forHint('StorageClass').list(''));
      return {
        text: `${storageClass} is not in the cluster${near ? `, though ${near}` : ''}`,
        remedy: `correct the name${usual && !near ? `, omit it to get "${usual}",` : ''} or create the class`,
      };
    }
    case 'no-provisioner':
      return { text: `${storageClass} provisions no volumes`, remedy: 'create a PersistentVolume' };
    case 'no-driver':
      return {
        text: `${storageClass} needs the CSI driver ${lack.driver}, which is not installed`,
        remedy: 'install it',
      };
    case 'selector':
      return { text: `${storageClass} provisions nothing for a claim with a selector`, remedy: 'remove the selector' };
    case 'many-writers':
      return {
        text: `the disks of ${storageClass} (${lack.driver}) cannot be ReadWriteMany`,
        remedy: 'use ReadWriteOnce, or the class of a shared file system',
      };
  }
}

function absenceOf(lack: Lack, claim: NamedClaim, isNear: boolean, cluster: View): Absence | undefined {
  const kind = 'PersistentVolume';
  const isFew = cluster.forHint(kind).list('').length <= MOST_VOLUMES_REREAD;
  const volume: Absence = {
    what: 'a volume',
    isSuspect: isNear,
    kind,
    read: isFew ? { kind, namespace: '' } : undefined,
  };
  const awaitsVolume = claim.selector !== undefined || claim.storageClass === CLASS_BY_CONVENTION;
  if (awaitsVolume || lack.code === 'classless' || lack.code === 'no-provisioner') return volume;
  if (lack.code === 'no-driver') {
    const read = { kind: 'CSIDriver', namespace: '', name: lack.driver } as const;
    return { what: 'it', isSuspect: true, changesWith: 'CSIDriver', read };
  }
  const read = {
    kind: 'StorageClass',
    namespace: '',
    ...(claim.storageClass && { name: claim.storageClass }),
  } as const;
  // A class belongs to the cluster, and seldom to the apply.
  return lack.code === 'many-writers' ? undefined : { what: 'a class or a volume', isSuspect: true, read };
}

function unservedProblem(
  { who, claim, path }: ClaimInWords,
  open: OpenBinding,
  demand: number,
  cluster: View,
): Problem[] {
  const { lack, fitting, className } = open;
  if (lack === undefined || fitting.length >= demand) return [];
  const why = describeLack(lack, className, cluster);
  const near = fitting.length === 0 ? nearestVolume(claim, open, cluster) : undefined;
  const absence = absenceOf(lack, claim, near?.isMeant ?? false, cluster);
  const message =
    fitting.length === 0
      ? `${who} ${STAYS_PENDING}: ${why.text}, and ${near?.text ?? 'no free PersistentVolume fits'}`
      : `${who} is short of volumes: ${why.text}, and ${demand} claims compete for ${count(fitting.length, 'free PersistentVolume')}`;
  return [{ path, message, remedy: either([...(near ? [near.remedy] : []), why.remedy]), basis: 'likely', absence }];
}

/** Why a claim gets no volume, if it gets none. `demand` claims need the volumes that fit it. */
export function claimProblems(one: ClaimInWords, demand: number, cluster: View): Problem[] {
  const { who, claim, binding, path } = one;
  const named = `PersistentVolume "${claim.volumeName}"`;
  const read = { kind: 'PersistentVolume', namespace: '', name: claim.volumeName ?? '' } as const;
  switch (binding.state) {
    case 'open':
      return unservedProblem(one, binding, demand, cluster);
    case 'lost':
      return [
        {
          path,
          message: `${who} has lost ${named}`,
          remedy: 'restore the volume, or recreate the PVC',
          basis: 'likely',
        },
      ];
    case 'no-such-volume': {
      const near = nearlyNamed<'PersistentVolume', never>(cluster, read, undefined);
      const message = `${who} ${STAYS_PENDING}: ${named} is not in the cluster${near ? `, though ${near}` : ''}`;
      const absence = { what: 'it', isSuspect: near !== undefined, kind: read.kind, read };
      return [{ path, message, remedy: 'correct volumeName or create the volume', basis: 'likely', absence }];
    }
    case 'unfit': {
      const { text, remedy } = describeMisfit(binding.misfit, binding.volume, claim, binding.className);
      const absence = { what: 'a change to the volume', isSuspect: true, read };
      return [{ path, message: `${who} ${STAYS_PENDING}: ${named} ${text}`, remedy, basis: 'likely', absence }];
    }
    case 'bound':
    case 'unknown':
      return [];
  }
}
