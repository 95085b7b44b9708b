import * as z from 'zod';
import { nameSome } from '../../base/wording.ts';
import { detailedContainers, type ContainerDetails } from '../../kube/pod/details.ts';
import { describeContainer } from '../../kube/pod/pod.ts';
import { PROBE_FIELD, PROBE_TYPES, type ProbeType } from '../../kube/pod/probe.ts';
import { isSentByController } from '../pod-subject.ts';
import { defineRule } from '../rule.ts';

const HANDLERS = ['httpGet', 'tcpSocket', 'grpc'] as const;

const CONSEQUENCE: Readonly<Record<ProbeType, string>> = {
  startup: 'it never counts as started',
  readiness: 'it never gets ready',
  liveness: 'the probe never runs',
};

function remedyFor(port: string, { ports }: ContainerDetails): string {
  if (/^\d+$/.test(port)) return 'write the number without quotes';
  const names = ports.flatMap(({ name }) => (name ? [`"${name}"`] : []));
  return `use the port's number, or declare the name under ports${names.length > 0 ? `, which has ${nameSome(names)}` : ''}`;
}

export const probePort = defineRule({
  id: 'probe-port',
  summary: 'Finds probes that name a port which their container does not declare.',
  why:
    'Kubernetes accepts any port name in a probe, and the kubelet looks for it only among the ports of the same ' +
    'container. Where it is not there, the probe cannot run: a readiness or startup probe never passes, and a ' +
    'liveness probe protects nothing. A port given by number works whether it is declared or not.',
  defaultMode: 'warn',
  options: z.strictObject({
    numbered: z.boolean().default(false).describe('If true, a port given by number has to be declared too.'),
  }),
  needs: [],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: nginx
      ports: [{ name: http, containerPort: 80 }]
      readinessProbe: { httpGet: { port: web } }`,
  },

  *checkPod(subject, { options: { numbered } }) {
    if (isSentByController(subject)) return;
    for (const placed of detailedContainers(subject.details)) {
      const { container } = placed;
      for (const type of PROBE_TYPES) {
        const probe = container[PROBE_FIELD[type]];
        const handler = probe && HANDLERS.find((one) => probe[one] !== undefined);
        const port = handler && probe[handler]?.port;
        if (handler === undefined || port === undefined) continue;
        if (container.ports.some(({ name, containerPort }) => port === name || port === containerPort)) continue;
        const path = [...placed.path, PROBE_FIELD[type], handler, 'port'];
        const undeclared = `${describeContainer(placed)} does not declare port ${JSON.stringify(port)} of its ${type} probe`;
        if (typeof port === 'string') {
          yield { path, message: `${undeclared}, so ${CONSEQUENCE[type]}`, remedy: remedyFor(port, container) };
        } else if (numbered) yield { path, message: undeclared, remedy: 'add it under ports, or correct the probe' };
      }
    }
  },
});
