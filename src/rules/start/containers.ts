import type { Path } from '../../base/path.ts';
import { imageFault, type ImageFault } from '../../kube/pod/image-name.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import { PROBE_FIELD, PROBE_TYPES } from '../../kube/pod/probe.ts';
import type { Problem } from '../problem.ts';
import type { StartingContainer, StartingPod } from './starting-pod.ts';

const LONGEST_QUOTE = 200;
const WINDOWS_PROGRAM = /\\|\.exe$/i;

const IMAGE_FAULTS: Readonly<Record<ImageFault, readonly [fault: string, remedy: string]>> = {
  length: ['is too long', 'write it as registry/repository:tag'],
  scheme: ['is a URL', 'start it with the name of the registry'],
  digest: ['has a malformed digest', 'write @sha256: and all 64 hex digits'],
  'empty-tag': ['has an empty tag', 'add the tag'],
  tag: ['has a malformed tag', 'use at most 128 letters, digits, dots, dashes and underscores in the tag'],
  capitals: ['has capitals in its repository', 'write the repository in lower case'],
  repository: ['has a malformed repository', 'write it as registry/repository:tag'],
};

export function* rootProblems({ launch, containers, isWindows }: StartingPod): Iterable<Problem> {
  if (isWindows) return;
  const inherited = launch.securityContext;
  for (const { container, who, path } of containers) {
    const { runAsUser, runAsNonRoot } = container.securityContext;
    if ((runAsUser ?? inherited.runAsUser) !== 0 || !(runAsNonRoot ?? inherited.runAsNonRoot)) continue;
    const whose = (value: unknown): string => (value === undefined ? "the Pod's " : '');
    yield {
      path: [...(runAsUser === undefined ? ['spec'] : path), 'securityContext', 'runAsUser'],
      message: `${who} has ${whose(runAsUser)}runAsUser: 0 under ${whose(runAsNonRoot)}runAsNonRoot: true, so it never starts (CreateContainerConfigError)`,
      remedy: 'give it another user, or set runAsNonRoot: false on the container',
    };
  }
}

export function* imageProblems({ containers }: StartingPod): Iterable<Problem> {
  for (const { container, who, path } of containers) {
    const { image } = container;
    // The API server refuses these in a Pod, and OpenShift's image triggers fill them into a template.
    const fault = image === '' || image !== image.trim() ? undefined : imageFault(image);
    if (fault === undefined) continue;
    const [what, remedy] = IMAGE_FAULTS[fault];
    // Some write a registry's password before an @.
    const at = image.replace(/@sha\d+:[^/@]*$/, '').lastIndexOf('@');
    const quoted = JSON.stringify((at < 0 ? image : `...${image.slice(at)}`).slice(0, LONGEST_QUOTE));
    yield { path: [...path, 'image'], message: `the image ${quoted} of ${who} ${what} (InvalidImageName)`, remedy };
  }
}

/** A path may hold spaces, as in `/opt/My App/run`, but no part of one starts with a dash or a slash after a space. */
function isCommandLine(program: string): boolean {
  const [first = '', next] = program.split(/\s+/, 2);
  return next !== undefined && !WINDOWS_PROGRAM.test(first) && (!first.includes('/') || /^[-/]|^\.\/|^$/.test(next));
}

function* commandsOf({ container, who, path }: StartingContainer): Iterable<[readonly string[], string, Path]> {
  if (container.command.length > 0) yield [container.command, `the command of ${who}`, [...path, 'command', 0]];
  const hook = container.lifecycle.postStart?.exec;
  if (hook)
    yield [hook.command, `the postStart hook of ${who}`, [...path, 'lifecycle', 'postStart', 'exec', 'command', 0]];
  for (const type of PROBE_TYPES) {
    const exec = container[PROBE_FIELD[type]]?.exec;
    if (exec) yield [exec.command, `the ${type} probe of ${who}`, [...path, PROBE_FIELD[type], 'exec', 'command', 0]];
  }
}

/** Nothing of a command is quoted, as it may hold a password. */
export function* commandProblems({ containers, isWindows }: StartingPod): Iterable<Problem> {
  if (isWindows) return;
  for (const one of containers) {
    for (const [[program = ''], whose, path] of commandsOf(one)) {
      if (program.startsWith('-')) {
        yield {
          path,
          message: `${whose} starts with a flag, so its executable is not found`,
          remedy: path.includes('exec')
            ? 'name the program first'
            : 'name the program first, or move the flags to args',
        };
      } else if (isCommandLine(program)) {
        yield {
          path,
          message: `${whose} has a whole command line as its first item, so its executable is not found`,
          remedy: 'make each word a separate list item, or put sh and -c before it',
        };
      }
    }
  }
}

export function* resourceFieldProblems({ spec, launch, containers }: StartingPod): Iterable<Problem> {
  const names = new Set(containersOf(spec).map(({ container }) => container.name));
  const problemIn = (user: string, name: string | undefined, path: Path): Problem[] =>
    !name || names.has(name)
      ? []
      : [
          {
            path: [...path, 'resourceFieldRef', 'containerName'],
            message: `${user} reads the resources of container "${name}", which the Pod does not have`,
            remedy: 'correct containerName',
          },
        ];
  for (const { container, who, path } of containers) {
    for (const [index, { name, valueFrom }] of container.env.entries()) {
      const read = valueFrom?.resourceFieldRef?.containerName;
      yield* problemIn(`variable ${name} of ${who}`, read, [...path, 'env', index, 'valueFrom']);
    }
  }
  const mounted = new Set(containers.flatMap(({ container }) => container.volumeMounts.map(({ name }) => name)));
  for (const [index, volume] of launch.volumes.entries()) {
    if (!mounted.has(volume.name)) continue;
    for (const [position, { downwardAPI }] of (volume.projected?.sources ?? [volume]).entries()) {
      const path = ['spec', 'volumes', index, ...(volume.projected ? ['projected', 'sources', position] : [])];
      for (const [item, { resourceFieldRef }] of downwardAPI?.items.entries() ?? []) {
        const at = [...path, 'downwardAPI', 'items', item];
        yield* problemIn(`volume "${volume.name}"`, resourceFieldRef?.containerName, at);
      }
    }
  }
}
