import { PROBE_FIELD, PROBE_TYPES } from '../../kube/pod/probe.ts';
import type { ContainerPort } from '../../kube/pod/ports.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import type { Problem } from '../problem.ts';
import type { StartingPod } from './starting-pod.ts';

const HANDLERS = ['httpGet', 'tcpSocket', 'grpc'] as const;
const LOOPBACK = /^(?:localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1)$/;

/** Servers for DNS, HTTP/3, STUN, SIP, syslog, gossip and memcached mostly listen on TCP too, declared or not. */
const DUAL_PORTS: ReadonlySet<number | undefined> = new Set([
  53, 443, 514, 1053, 3478, 5053, 5060, 5353, 7946, 8053, 8301, 8443, 8600, 9094, 9125, 11211,
]);
const DUAL_NAME = /dns|quic|gossip|syslog/;

function isOnlyUdp({ name = '', containerPort, protocol }: ContainerPort): boolean {
  return protocol === 'UDP' && !DUAL_PORTS.has(containerPort) && !DUAL_NAME.test(name);
}

export function* probeProblems({ spec, containers }: StartingPod): Iterable<Problem> {
  // All containers share the Pod's network.
  const ports = containersOf(spec).flatMap(({ container }) => container.ports);
  const forUdp = new Set(ports.filter(isOnlyUdp).map(({ containerPort }) => containerPort));
  for (const port of ports) if (!isOnlyUdp(port)) forUdp.delete(port.containerPort);
  const hostPorts = new Set(ports.map(({ hostPort }) => hostPort));
  for (const { container, who, path } of containers) {
    for (const type of PROBE_TYPES) {
      const probe = container[PROBE_FIELD[type]];
      const handler = probe && HANDLERS.find((one) => probe[one] !== undefined);
      if (probe === undefined || handler === undefined) continue;
      const port = probe[handler]?.port;
      const number = typeof port === 'string' ? container.ports.find(({ name }) => name === port)?.containerPort : port;
      if (number === undefined) continue;
      const at = [...path, PROBE_FIELD[type], handler];
      const host = (probe.httpGet ?? probe.tcpSocket)?.host ?? '';
      if (LOOPBACK.test(host) && !spec.hostNetwork && !hostPorts.has(number)) {
        yield {
          path: [...at, 'host'],
          message: `the ${type} probe of ${who} has the host ${host}, which is the Node and not the Pod`,
          remedy: 'remove host, or use an exec probe if the program listens only on loopback',
        };
      } else if (host === '' && forUdp.has(number)) {
        yield {
          path: [...at, 'port'],
          message: `the ${type} probe of ${who} connects by TCP to port ${number}, which is declared only for UDP`,
          remedy: 'use an exec probe or a TCP port, or declare this port for TCP too if it is served',
        };
      }
    }
  }
}
