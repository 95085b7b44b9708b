import type { Path } from '../../base/path.ts';
import { countSteps } from '../../base/steps.ts';
import { isHugePages } from '../../kube/core/resources.ts';
import { podCost } from '../../kube/pod/cost.ts';
import type { LaunchVolume, Mount } from '../../kube/pod/launch.ts';
import type { Problem } from '../problem.ts';
import type { StartingContainer, StartingPod } from './starting-pod.ts';

/** The kubelet adds variables of these forms for each Service. */
const SERVICE_VARIABLE = /_SERVICE_(?:HOST|PORT)|_PORT(?:_|$)/;
const REFERENCE = /\$\$|\$\(([^()$]+)\)/g;
const MEDIUM = /^(?:|Memory|HugePages(?:-.+)?)$/;

export interface PlacedMount extends Mount {
  readonly volume: LaunchVolume;
  /** Its `mountPath`, absolute and without a slash at the end. */
  readonly target: string;
  readonly path: Path;
  readonly user: StartingContainer;
}

export function partsOf(filePath: string): string[] {
  return filePath.split('/').filter((part) => part !== '' && part !== '.');
}

/** One list for each container. */
export function mountsOf({ launch, containers }: StartingPod): PlacedMount[][] {
  const volumes = new Map(launch.volumes.map((volume) => [volume.name, volume]));
  return containers.map((user) =>
    // Spelt out, since a spread takes a fifth of a second for a Pod with thousands of mounts.
    user.container.volumeMounts.map(({ name, mountPath, subPath, subPathExpr }, index) => ({
      name,
      mountPath,
      subPath,
      subPathExpr,
      // A StatefulSet's claim templates are not among the volumes.
      volume: volumes.get(name) ?? { name },
      target: `/${partsOf(mountPath).join('/')}`,
      path: [...user.path, 'volumeMounts', index],
      user,
    })),
  );
}

/** The kubelet writes its files, and always mounts it read-only. */
export function isFromApi({ configMap, secret, downwardAPI, projected }: LaunchVolume): boolean {
  return (configMap ?? secret ?? downwardAPI ?? projected) !== undefined;
}

export function isWhole({ subPath, subPathExpr }: Mount): boolean {
  return partsOf(subPath).length === 0 && subPathExpr === '';
}

/** Without `items`, all that a ConfigMap or a Secret holds are files. */
function isFile({ volume, subPath }: PlacedMount): boolean {
  const source = volume.configMap ?? volume.secret ?? volume.downwardAPI;
  if (source === undefined || source.optional || subPath === '' || /^\.(?:\.|$)/.test(subPath)) return false;
  countSteps(source.items.length);
  return source.items.length === 0 ? !subPath.includes('/') : source.items.some(({ path }) => path === subPath);
}

function enclosing({ target }: PlacedMount, byTarget: ReadonlyMap<string, PlacedMount>): PlacedMount | undefined {
  for (let end = target.lastIndexOf('/'); end > 0; end = target.lastIndexOf('/', end - 1)) {
    countSteps(1 + Math.floor(end / 100));
    const outer = byTarget.get(target.slice(0, end));
    if (outer !== undefined) return outer;
  }
  return undefined;
}

function targetProblem(mount: PlacedMount, byTarget: ReadonlyMap<string, PlacedMount>): Problem | undefined {
  const { name, target, volume, user } = mount;
  const path = [...mount.path, 'mountPath'];
  const mounts = `${user.who} mounts volume "${name}"`;
  if (target === '/' && mount.mountPath !== '' && (isFromApi(volume) || volume.emptyDir)) {
    return {
      path,
      message: `${mounts} over its whole file system, so it cannot start`,
      remedy: 'mount it in a folder',
    };
  }
  if (target === '/etc' && isFromApi(volume) && isWhole(mount)) {
    return {
      path,
      message: `${mounts} read-only over /etc, where the runtime has to create hosts and resolv.conf, so it cannot start`,
      remedy: 'mount it in a folder of its own, or mount single files with subPath',
    };
  }
  const outer = isFile(mount) ? enclosing(mount, byTarget) : undefined;
  if (outer === undefined || !isFromApi(outer.volume) || !isWhole(outer)) return undefined;
  // The kubelet's mount point then takes the file's place in the volume, and a folder is mounted on itself.
  if (outer.name === name && target === `${outer.target}/${mount.subPath}`) return undefined;
  return {
    path,
    message: `${user.who} mounts the file ${target} inside the read-only volume "${outer.name}", so it cannot start (not a directory)`,
    remedy: 'combine both in one projected volume, or mount the file elsewhere',
  };
}

function* unsetVariableProblems(mounts: readonly PlacedMount[]): Iterable<Problem> {
  const container = mounts.find(({ subPathExpr }) => subPathExpr !== '')?.user.container;
  if (container === undefined || container.envFrom.length > 0) return;
  const set = new Set(container.env.filter(({ value, valueFrom }) => value || valueFrom).map(({ name }) => name));
  for (const { subPathExpr, path, user } of mounts) {
    const unset = [...subPathExpr.matchAll(REFERENCE)]
      .map(([, name]) => name)
      .find((name) => name !== undefined && !set.has(name) && !SERVICE_VARIABLE.test(name));
    if (unset === undefined) continue;
    // The path stops short of the expression, which `check` would take for one that is yet to be substituted.
    yield {
      path,
      message: `${user.who} has no value for the variable ${unset} in a subPathExpr, so it never starts (CreateContainerConfigError)`,
      remedy: "set it in the container's env",
    };
  }
}

function* mediumProblems({ spec, launch }: StartingPod, mounted: ReadonlySet<string>): Iterable<Problem> {
  for (const [index, { name, emptyDir }] of launch.volumes.entries()) {
    if (emptyDir === undefined || !mounted.has(name)) continue;
    const { medium } = emptyDir;
    const path = ['spec', 'volumes', index, 'emptyDir', 'medium'];
    if (!MEDIUM.test(medium)) {
      yield {
        path,
        message: `volume "${name}" has the unknown medium "${medium}", so it is never mounted (FailedMount)`,
        remedy: 'write Memory, or remove medium to use the disk',
      };
    } else if (medium.startsWith('HugePages') && ![...podCost(spec, 'limits').keys()].some(isHugePages)) {
      yield {
        path,
        message: `volume "${name}" has the medium ${medium}, but the Pod asks for no huge pages, so it is never mounted (FailedMount)`,
        remedy: 'add a limit such as hugepages-2Mi, or use the medium Memory',
      };
    }
  }
}

export function* mountProblems(pod: StartingPod): Iterable<Problem> {
  const all = mountsOf(pod);
  for (const mounts of all) {
    yield* unsetVariableProblems(mounts);
    if (pod.isWindows) continue;
    const byTarget = new Map(mounts.map((mount) => [mount.target, mount]));
    for (const mount of mounts) {
      const problem = targetProblem(mount, byTarget);
      if (problem !== undefined) yield problem;
    }
  }
  yield* mediumProblems(pod, new Set(all.flat().map(({ name }) => name)));
}
