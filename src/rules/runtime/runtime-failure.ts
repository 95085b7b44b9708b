import * as z from 'zod';
import type { Path } from '../../base/path.ts';
import { count } from '../../base/wording.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import type { Trouble } from '../../kube/pod/trouble.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import { WORKLOAD_KINDS, workloadTypeOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { daemonNodes } from '../../simulate/controller/daemon-nodes.ts';
import { STORAGE_NEEDS } from '../../simulate/storage/binding.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { childrenOf, podsOwnedBy } from '../../snapshot/workloads.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type Running } from '../rule.ts';
import { diagnose, remedyForRefusal, type Diagnosis } from './diagnosis.ts';
import { diagnoseVolumes } from './volume-diagnosis.ts';

const HOUR_MS = 3_600_000;
const DELAYS: readonly Trouble['cause'][] = ['gated', 'unassigned', 'starting', 'unready'];
const NEEDS = ['Pod', ...WORKLOAD_KINDS, 'Node', 'Event', ...STORAGE_NEEDS] as const;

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
  const prefix = workload === undefined ? [] : workload.type.paths.template;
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
      const isUnscheduled = trouble.cause === 'unschedulable';
      const ofVolumes = isUnscheduled ? diagnoseVolumes(trouble.detail, pod, workload, context.cluster) : undefined;
      const diagnosis = ofVolumes ?? diagnose(trouble, pod);
      const { message, remedy } = diagnosis;
      const known = byCause.get(message);
      if (known !== undefined) known.pods += 1;
      else
        byCause.set(message, { first: { path: pathOf(trouble, diagnosis, pod, workload), message, remedy }, pods: 1 });
    }
  }
  for (const { first, pods: struck } of byCause.values()) {
    const share = workload === undefined ? '' : `${struck} of ${count(pods.length, 'Pod')}: `;
    yield { ...first, message: share + first.message, basis: 'likely' };
  }
}

function wantedBy({ type, replicas = 0, job, paused, template }: Workload, { cluster }: RuntimeContext): number {
  if (type.pods === 'per-node') return daemonNodes(template.spec, cluster.bestEffort('Node').list('')).length;
  if (job === undefined) return replicas;
  return paused ? 0 : podsAtOnce(job, replicas);
}

/** An Event outlives its cause by up to an hour, so it counts only while Pods are missing. */
function refusalOf(workload: Workload, context: RuntimeContext): string | undefined {
  const { cluster } = context;
  const { type, namespace, createFailure } = workload;
  if (type.reportsFailedCreate !== 'event') return createFailure;
  const [latest] = cluster
    .bestEffort('Event')
    .ownedBy(namespace, workload)
    .toSorted((a, b) => b.at - a.at);
  if (latest === undefined) return undefined;
  const pods = podsOwnedBy(cluster, workload).filter(isActive);
  // A StatefulSet makes its next Pod only when the last is ready.
  if (type.identity === 'ordinal' && pods.some(({ state }) => state !== 'ready')) return undefined;
  return pods.length < wantedBy(workload, context) ? latest.refusal : undefined;
}

export const runtimeFailure = defineRule({
  id: 'runtime-failure',
  summary: 'Explains Pods that are OOMKilled, crash-looping, Pending or never ready, and workloads in FailedCreate.',
  why:
    'The cause of such a failure is spread over container states, conditions and the Events of other objects. ' +
    'This rule gathers it into one finding per workload and cause, with the next step to take. Only `check` and ' +
    '`scan` apply the rule, and it never denies. `check` reads the status from the files or the cluster state. It ' +
    'reports nothing for a manifest that changes the template or the number of Pods, because that change may be ' +
    'the fix.',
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
        yield { path: workload.type.paths.template, message, remedy: remedyForRefusal(refusal), basis: 'likely' };
      }
      cluster.require('Pod', 'readable');
    }
    yield* failingPods(pods, running, context);
    const podMaker = workloadTypeOf(workload?.type.ownsPodsThrough) ?? workload?.type;
    const tellsByEvent = podMaker?.reportsFailedCreate === 'event';
    if (tellsByEvent && cluster.coverage('Event') === 'forbidden') cluster.require('Event');
  },
});
