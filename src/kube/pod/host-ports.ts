import { EMPTY_LIST } from '../../base/decode.ts';
import { isSidecar, type PodSpec } from './pod.ts';

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  readonly address: string;
}

const ANY_ADDRESS = '0.0.0.0';

/** The ports that a Pod holds on its Node while it runs. On the host's network, that is every declared one. */
export function hostPortsOf(spec: PodSpec): readonly HostPort[] {
  const held: HostPort[] = [];
  for (const { ports } of [...spec.initContainers.filter(isSidecar), ...spec.containers]) {
    for (const { hostPort, containerPort, protocol, hostIP } of ports) {
      const port = hostPort || (spec.hostNetwork ? containerPort : undefined);
      if (port) held.push({ port, protocol: protocol || 'TCP', address: hostIP || ANY_ADDRESS });
    }
  }
  return held.length > 0 ? held : EMPTY_LIST;
}

export function clash(a: HostPort, b: HostPort): boolean {
  const shareAddress = a.address === b.address || a.address === ANY_ADDRESS || b.address === ANY_ADDRESS;
  return a.port === b.port && a.protocol === b.protocol && shareAddress;
}
