import { own, type StringMap } from '../../base/decode.ts';
import { containersOf, serviceAccountOf, type PodSpec } from '../../kube/pod/pod.ts';
import { injectedTokenVolume, isInjectedTokenVolume, TOKEN_MOUNT_PATH } from '../../kube/pod/volumes.ts';
import type { PodSubject } from '../pod-subject.ts';
import type { Edit, Patch, Supplied } from '../problem.ts';

export const FLAG = ['spec', 'automountServiceAccountToken'];

const REMOVED = 'removed';
const OPTED_IN = 'opted-in';
const SERVICE_CA = 'service-ca';

/** The edits that take the injected volume and its mounts away, and whether it is also mounted at another path. */
export function injectedToken(spec: PodSpec): { removals: Edit[]; isMountedElsewhere: boolean } {
  const index = spec.volumes.findIndex(isInjectedTokenVolume);
  const volume = spec.volumes[index];
  const removals: Edit[] = [];
  const paths = new Set<string>();
  for (const { container, path } of volume === undefined ? [] : containersOf(spec)) {
    container.volumeMounts.forEach(({ name, mountPath }, position) => {
      if (name !== volume?.name) return;
      removals.push({ path: [...path, 'volumeMounts', position] });
      paths.add(mountPath);
    });
  }
  const isInUse = paths.delete(TOKEN_MOUNT_PATH);
  return {
    removals: isInUse ? [...removals.toReversed(), { path: ['spec', 'volumes', index] }] : [],
    isMountedElsewhere: paths.size > 0,
  };
}

/** What it takes to give the token back. With the account in it, a change of account is decided afresh. */
export function noteOfRemoval(spec: PodSpec): StringMap {
  let note = serviceAccountOf(spec);
  if (spec.automountServiceAccountToken === true) note += `,${OPTED_IN}`;
  if (spec.volumes.find(isInjectedTokenVolume)?.projected?.sources[3] !== undefined) note += `,${SERVICE_CA}`;
  return { [REMOVED]: note };
}

/** The ServiceAccount plugin does not run after a webhook's second call, so its volume and mounts are written here. */
function mountEdits(spec: PodSpec, hasServiceCa: boolean): Edit[] {
  const lacking = containersOf(spec).filter(
    ({ container }) => !container.volumeMounts.some(({ mountPath }) => mountPath === TOKEN_MOUNT_PATH),
  );
  if (lacking.length === 0) return [];
  const present = spec.volumes.find(isInjectedTokenVolume);
  const volume = present ?? injectedTokenVolume(spec.volumes, hasServiceCa);
  const mount = { name: volume.name, readOnly: true, mountPath: TOKEN_MOUNT_PATH };
  const mounts = lacking.map(({ path }): Edit => ({ path: [...path, 'volumeMounts', '-'], value: mount }));
  return present ? mounts : [{ path: ['spec', 'volumes', '-'], value: volume }, ...mounts];
}

export function* restoreToken({ pod: { spec } }: PodSubject, values: Supplied): Iterable<Patch> {
  const note = own(values, REMOVED);
  if (note === undefined || spec.automountServiceAccountToken !== false) return;
  const [, ...traits] = note.split(',');
  yield {
    path: FLAG,
    message: 'the Pod has changed since the policy removed its API token, so that removal is undone',
    remedy: 'to go without a token in any case, set automountServiceAccountToken: false',
    edits: [
      { path: FLAG, value: traits.includes(OPTED_IN) || undefined },
      ...mountEdits(spec, traits.includes(SERVICE_CA)),
    ],
    supplied: { [REMOVED]: note },
    isWithdrawal: true,
  };
}
