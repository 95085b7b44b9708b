import * as z from 'zod';
import { detailedContainers, type ContainerDetails } from '../../kube/pod/details.ts';
import { describeContainer } from '../../kube/pod/pod.ts';
import { timingOf, type Probe } from '../../kube/pod/probe.ts';
import { defineRule } from '../rule.ts';

function portOf({ httpGet, tcpSocket }: Probe, { ports }: ContainerDetails): number | string | undefined {
  const port = (httpGet ?? tcpSocket)?.port;
  return ports.find(({ name }) => name !== undefined && name === port)?.containerPort ?? port;
}

function pathOf({ httpGet }: Probe): string | undefined {
  const path = httpGet && (httpGet.path ?? '');
  return path?.startsWith('/') ? path.slice(1) : path;
}

function restOf({ httpGet, tcpSocket, grpc, exec }: Probe): string {
  const host = (httpGet ?? tcpSocket)?.host || '';
  return JSON.stringify([host, httpGet?.httpHeaders, grpc?.port, grpc?.service || '', exec?.command]);
}

/** Whether two probes ask the same thing, however they spell the port and the API server's defaults. */
function askTheSame(a: Probe, b: Probe, container: ContainerDetails): boolean {
  return pathOf(a) === pathOf(b) && portOf(a, container) === portOf(b, container) && restOf(a) === restOf(b);
}

function isMorePatient(liveness: Probe, readiness: Probe): boolean {
  const [live, ready] = [timingOf(liveness), timingOf(readiness)];
  return live.failures > ready.failures && live.failures * live.period > ready.failures * ready.period;
}

export const probeLiveness = defineRule({
  id: 'probe-liveness',
  summary: 'Finds liveness probes that restart a container which only needs time.',
  why:
    'A failed readiness probe takes a Pod out of its Service, while a failed liveness probe kills the container. ' +
    'When both run the same check, a slow dependency or a burst of load restarts every replica at once. A long ' +
    '`initialDelaySeconds` is a guess at the start-up time: it is too short when the start is slow, and it hides ' +
    'a hang when the start is fast. A startup probe waits exactly as long as needed.',
  defaultMode: 'audit',
  options: z.strictObject({
    allowPatientRepeat: z
      .boolean()
      .default(true)
      .describe('Lets liveness repeat the readiness check if it has a higher failureThreshold and gives up later.'),
    maxInitialDelaySeconds: z
      .int()
      .min(0)
      .default(30)
      .describe('The longest initial delay of a liveness probe in a container without a startup probe.'),
  }),
  needs: [],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: shop
      readinessProbe: { httpGet: { path: /health, port: 8080 } }
      livenessProbe: { httpGet: { path: /health, port: 8080 }, initialDelaySeconds: 120 }`,
  },

  *checkPod({ details }, { options: { allowPatientRepeat, maxInitialDelaySeconds } }) {
    for (const placed of detailedContainers(details)) {
      const { container } = placed;
      const { livenessProbe: liveness, readinessProbe: readiness, startupProbe } = container;
      if (liveness === undefined) continue;
      const path = [...placed.path, 'livenessProbe'];
      const isRepeat = readiness !== undefined && askTheSame(liveness, readiness, container);
      if (isRepeat && !(allowPatientRepeat && isMorePatient(liveness, readiness))) {
        yield {
          path,
          message: `${describeContainer(placed)} uses the same check for liveness and readiness, so it is restarted when it is not ready`,
          remedy: `make the liveness probe check only the process itself${allowPatientRepeat ? ', or raise its failureThreshold' : ''}`,
        };
      }
      const delay = liveness.initialDelaySeconds ?? 0;
      if (startupProbe === undefined && delay > maxInitialDelaySeconds) {
        yield {
          path: [...path, 'initialDelaySeconds'],
          message: `${describeContainer(placed)} delays its liveness probe by ${delay}s, above the policy's ${maxInitialDelaySeconds}s`,
          remedy: 'replace the delay with a startupProbe',
          key: `delay of ${container.name}`,
          excess: BigInt(delay),
        };
      }
    }
  },
});
