import { own } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import type { Launch, LaunchContainer } from '../../kube/pod/launch.ts';
import { containersOf, describeContainer, type PodSpec } from '../../kube/pod/pod.ts';

export const OS_LABEL = 'kubernetes.io/os';

export interface StartingContainer {
  readonly container: LaunchContainer;
  /** Such as `init container "setup"`. */
  readonly who: string;
  /** From the Pod's root. */
  readonly path: Path;
}

/** A Pod as the kubelet gets it. */
export interface StartingPod {
  readonly spec: PodSpec;
  readonly launch: Launch;
  /** Those that its author wrote. */
  readonly containers: readonly StartingContainer[];
  readonly isWindows: boolean;
}

/** Injected containers shift the positions of the others, so they are paired by name. */
export function startingPod(spec: PodSpec, launch: Launch): StartingPod {
  const written = new Map<string, LaunchContainer>();
  for (const one of launch.initContainers.concat(launch.containers)) written.set(one.name, one);
  const containers: StartingContainer[] = [];
  for (const placed of containersOf(spec)) {
    const container = written.get(placed.container.name);
    if (container !== undefined) containers.push({ container, who: describeContainer(placed), path: placed.path });
  }
  const isWindows = launch.os.name === 'windows' || own(spec.nodeSelector, OS_LABEL) === 'windows';
  return { spec, launch, containers, isWindows };
}
