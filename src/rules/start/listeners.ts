import { isDeepStrictEqual } from 'node:util';
import { indexBy } from '../../base/list-index.ts';
import { countSteps } from '../../base/steps.ts';
import type { LaunchContainer } from '../../kube/pod/launch.ts';
import { containersOf, type Container } from '../../kube/pod/pod.ts';
import { protocolOf, type ContainerPort } from '../../kube/pod/ports.ts';
import { PROBE_FIELD, PROBE_TYPES } from '../../kube/pod/probe.ts';
import type { Problem } from '../problem.ts';
import type { StartingContainer, StartingPod } from './starting-pod.ts';

/** The flags and paths of controller-runtime's health server, which most operators use. */
const HEALTH_FLAG = /^--?health-(?:probe-(?:bind-)?addr(?:ess)?|probe-port|addr)(?==|$)/;
const HEALTH_PATH = /^\/?(?:healthz|readyz)$/;
const PORT_OF_ADDRESS = /(?:^|:)([1-9]\d{1,4})$/;

interface Declaration {
  readonly user: StartingContainer;
  readonly port: ContainerPort;
  readonly index: number;
}

function mentions({ command, args, env }: LaunchContainer, pattern: RegExp): boolean {
  const texts = [...command, ...args, ...env.map(({ value }) => value)];
  return texts.some((text) => {
    countSteps(1 + Math.floor(text.length / 100));
    return pattern.test(text);
  });
}

function namesPort(container: LaunchContainer, port: number | undefined): boolean {
  return mentions(container, new RegExp(`(?<!\\d)${port}(?!\\d)`));
}

/** An init container has ended before the next one starts. */
function concurrentContainers({ spec, containers }: StartingPod): StartingContainer[] {
  const ending = new Set(
    containersOf(spec).flatMap(({ container, role }) => (role === 'init container' ? [container.name] : [])),
  );
  return containers.filter(({ container }) => !ending.has(container.name));
}

function keyOf({ containerPort, protocol }: ContainerPort): string {
  return `${containerPort}/${protocolOf(protocol)}`;
}

/** A probe finds a name only in its own container, which may declare it just for that. */
function isProbedByName({ user: { container }, port: { name } }: Declaration): boolean {
  const probes = PROBE_TYPES.map((type) => container[PROBE_FIELD[type]]);
  return name !== undefined && probes.some((probe) => (probe?.httpGet ?? probe?.tcpSocket)?.port === name);
}

/** A declaration opens no port, so any sign that only one of the two listens, or each on its own address, counts. */
function mayCoexist(first: Declaration, second: Declaration): boolean {
  const [one, other] = [first.user.container, second.user.container];
  const number = first.port.containerPort;
  if (first.port.hostIP !== second.port.hostIP) return true;
  if (first.port.name === second.port.name && [first, second].some(isProbedByName)) return true;
  const oneAddress = new RegExp(
    `(?:localhost|127\\.\\d+\\.\\d+\\.\\d+|::1\\]|[)}]\\]?):${number}(?!\\d)|reuse.?port`,
    'i',
  );
  if (mentions(one, oneAddress) || mentions(other, oneAddress)) return true;
  // Charts give a worker the same block as the server beside it, with another command or other variables.
  const roleOf = ({ command, args, env }: LaunchContainer): unknown => [command, args, env];
  const isCopy = one.image === other.image && !isDeepStrictEqual(roleOf(one), roleOf(other));
  return isCopy && !(namesPort(one, number) && namesPort(other, number));
}

export function* sharedPortProblems(pod: StartingPod, ready: () => readonly Container[]): Iterable<Problem> {
  if (pod.containers.filter(({ container }) => container.ports.length > 0).length < 2) return;
  const declarations = concurrentContainers(pod).flatMap((user) =>
    user.container.ports.map((port, index): Declaration => ({ user, port, index })),
  );
  for (const [key, [first, ...rest]] of indexBy(declarations, ({ port }) =>
    port.containerPort ? [keyOf(port)] : [],
  )) {
    const second = first && rest.find((one) => one.user !== first.user && !mayCoexist(first, one));
    if (first === undefined || second === undefined) continue;
    const hasRun = ({ user }: Declaration): boolean =>
      ready().some(({ name, ports }) => name === user.container.name && ports.some((port) => keyOf(port) === key));
    if (hasRun(first) && hasRun(second)) continue;
    yield {
      path: [...second.user.path, 'ports', second.index, 'containerPort'],
      message: `${first.user.who} and ${second.user.who} both declare port ${key} and share the Pod's network, so if both listen on it, one fails (address already in use)`,
      remedy: 'move one program to another port, or declare the port only where it is served',
    };
  }
}

function healthFlagOf({ command, args }: LaunchContainer): { flag: string; port: number } | undefined {
  const words = command.concat(args);
  const at = words.findLastIndex((word) => HEALTH_FLAG.test(word));
  if (at < 0) return undefined;
  const [flag = '', address = words[at + 1] ?? ''] = words[at]?.split('=') ?? [];
  const port = PORT_OF_ADDRESS.exec(address)?.[1];
  return port === undefined ? undefined : { flag, port: Number(port) };
}

export function* healthPortProblems(pod: StartingPod): Iterable<Problem> {
  for (const { container, who, path } of pod.containers) {
    const health = healthFlagOf(container);
    if (health === undefined) continue;
    const probes = PROBE_TYPES.flatMap((type) => {
      const { port, host, path: page = '' } = container[PROBE_FIELD[type]]?.httpGet ?? {};
      const number = typeof port === 'string' ? container.ports.find(({ name }) => name === port)?.containerPort : port;
      return number === undefined || host || !HEALTH_PATH.test(page) ? [] : [{ type, number }];
    });
    const [probe] = probes;
    if (probe === undefined || probes.some(({ number }) => number === health.port)) continue;
    // Another flag may open that port, or a proxy beside the program.
    const mayBeServed =
      pod.containers.some((one) => namesPort(one.container, probe.number)) ||
      containersOf(pod.spec).some(
        ({ container: { name, ports } }) =>
          name !== container.name && ports.some(({ containerPort }) => containerPort === probe.number),
      );
    if (mayBeServed) continue;
    yield {
      path: [...path, PROBE_FIELD[probe.type], 'httpGet', 'port'],
      message: `the ${probe.type} probe of ${who} uses port ${probe.number}, but ${health.flag} puts the health checks on ${health.port}, so it most likely fails`,
      remedy: 'use the same port in the flag and in the probes',
    };
  }
}
