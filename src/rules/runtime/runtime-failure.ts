import * as z from 'zod';
import { podsAtOnce } from '../../kube/workload/job.ts';
import type { Path } from '../../base/path.ts';
import type { Trouble } from '../../kube/pod/trouble.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import { daemonNodes } from '../../kube/workload/daemon-nodes.ts';
import { templatePath, type Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { childrenOf, podsOwnedBy } from '../../snapshot/workloads.ts';
import { defineRule, type Context, type Problem, type Running } from '../rule.ts';
import { count } from '../../base/wording.ts';
import { diagnose, remedyForRefusal, type Diagnosis } from './diagnosis.ts';

const HOUR_MS = 3_600_000;
const DELAYS: readonly Trouble['cause'][] = ['gated', 'unassigned', 'starting', 'unready'];
const NEEDS = ['Pod', 'ReplicaSet', 'Job', 'Node', 'Event'] as const;

const options = z.strictObject({
  graceSeconds: z
    .int()
    .min(0)
    .default(120)
    .describe('How long a Pod may be Pending or unready with no known cause before it is reported.'),
  oomKillHours: z.number().min(0).default(24).describe('How long an OOM kill is reported after the Pod has recovered.'),
});

type RuntimeContext = Context<z.infer<typeof options>, (typeof NEEDS)[number]>;

function isDue({ cause, at }: Trouble, pod: PodRecord, now: Date, settings: RuntimeContext['options']): boolean {
  const ageMs = now.getTime() - at;
  // A status with no time counts as recent for a kill, and as long-standing for a delay.
  if (cause === 'out-of-memory') return !(ageMs > settings.oomKillHours * HOUR_MS);
  return isActive(pod) && !(DELAYS.includes(cause) && ageMs < settings.graceSeconds * 1000);
}

function pathOf({ container: name }: Trouble, { field }: Diagnosis, pod: PodRecord, workload?: Workload): Path {
  const prefix = workload === undefined ? [] : templatePath(workload.kind);
  if (name === undefined) return [...prefix, 'spec', ...field];
  const { spec } = workload?.template ?? pod.profile.sample;
  // An injected container is not in the template.
  const placed = containersOf(spec).find(({ container }) => container.name === name);
  return placed === undefined ? [...prefix, 'spec'] : [...prefix, ...placed.path, ...field];
}

function* failingPods(
  pods: readonly PodRecord[],
  { workload, now }: Running,
  context: RuntimeContext,
): Iterable<Problem> {
  const byCause = new Map<string, { first: Problem; pods: number }>();
  for (const pod of pods) {
    const due = pod.troubles.filter((trouble) => isDue(trouble, pod, now, context.options));
    // A fault explains the delay that comes with it.
    for (const trouble of due.filter(({ cause }, index) => index === 0 || !DELAYS.includes(cause))) {
      const diagnosis = diagnose(trouble, pod);
      const { message, remedy } = diagnosis;
      const known = byCause.get(message);
      if (known !== undefined) known.pods += 1;
      else
        byCause.set(message, { first: { path: pathOf(trouble, diagnosis, pod, workload), message, remedy }, pods: 1 });
    }
  }
  for (const { first, pods: struck } of byCause.values()) {
    const share = workload === undefined ? '' : `${struck} of ${count(pods.length, 'Pod')}: `;
    yield { ...first, message: share + first.message, ceiling: 'warn' };
  }
}

function wantedBy({ kind, replicas = 0, job: run, paused, template }: Workload, { cluster }: RuntimeContext): number {
  if (kind === 'DaemonSet') return daemonNodes(template.spec, cluster.peek('Node', '')).length;
  if (run === undefined) return replicas;
  return paused ? 0 : podsAtOnce(run, replicas);
}

/** An Event outlives its cause by up to an hour, so it counts only while Pods are missing. */
function refusalOf(workload: Workload, context: RuntimeContext): string | undefined {
  const { cluster } = context;
  const { kind, namespace, createFailure } = workload;
  if (kind !== 'StatefulSet' && kind !== 'DaemonSet' && kind !== 'Job') return createFailure;
  const [latest] = cluster.peekOwned('Event', namespace, workload).toSorted((a, b) => b.at - a.at);
  if (latest === undefined) return undefined;
  const pods = podsOwnedBy(cluster, workload).filter(isActive);
  // A StatefulSet makes its next Pod only when the last is ready.
  if (kind === 'StatefulSet' && pods.some(({ state }) => state !== 'ready')) return undefined;
  return pods.length < wantedBy(workload, context) ? latest.refusal : undefined;
}

export const runtimeFailure = defineRule({
  id: 'runtime-failure',
  summary: 'Explains Pods that are OOMKilled, crash-looping, Pending or never ready, and workloads in FailedCreate.',
  why:
    'The cause of such a failure is spread over container states, conditions and the Events of other objects. This ' +
    'gathers it into one finding per workload and cause, with the next step. Only `check` and `scan` apply the rule, ' +
    'and it never denies. In `check` it reads the status in the files or the state, and is silent about a manifest ' +
    'that changes the template or the count, which may be the cure.',
  defaultMode: 'warn',
  options,
  needs: NEEDS,
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: cache }
spec:
  containers:
    - { name: redis, image: redis, resources: { limits: { memory: 64Mi } } }
status:
  phase: Running
  containerStatuses:
    - name: redis
      state: { waiting: { reason: CrashLoopBackOff } }
      lastState: { terminated: { reason: OOMKilled, exitCode: 137 } }`,
  },

  *inspectRunning(running, context) {
    const { workload, pods } = running;
    const { cluster } = context;
    if (workload !== undefined) {
      const makers = [workload, ...childrenOf(cluster, workload)];
      const refusal = makers.map((one) => refusalOf(one, context)).find((one) => one !== undefined);
      if (refusal !== undefined) {
        const message = `its Pods are refused (FailedCreate): ${refusal}`;
        yield { path: templatePath(workload.kind), message, remedy: remedyForRefusal(refusal), ceiling: 'warn' };
      }
      cluster.expectReadable('Pod');
    }
    yield* failingPods(pods, running, context);
    const { kind } = workload ?? {};
    const tellsByEvent = kind === 'StatefulSet' || kind === 'DaemonSet' || kind === 'Job' || kind === 'CronJob';
    if (tellsByEvent && cluster.coverage('Event') === 'forbidden') cluster.expectKnown('Event');
  },
});
