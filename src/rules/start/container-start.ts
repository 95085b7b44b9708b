import * as z from 'zod';
import { launchOf } from '../../kube/pod/launch.ts';
import type { Container } from '../../kube/pod/pod.ts';
import { SCHEDULING_NEEDS } from '../../simulate/scheduler/pod-group.ts';
import { isFromCluster, isSentByController, type PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context } from '../rule.ts';
import { Sources } from '../value-source.ts';
import { commandProblems, imageProblems, resourceFieldProblems, rootProblems } from './containers.ts';
import { linkedRunProblems } from './linked-run.ts';
import { healthPortProblems, sharedPortProblems } from './listeners.ts';
import { memoryFloorProblems } from './memory-floor.ts';
import { mountedFileProblems } from './mounted-files.ts';
import { mountProblems } from './mounts.ts';
import { podOnNamedNode, workloadOnNamedNode } from './named-node.ts';
import { probeProblems } from './probes.ts';
import { readyContainers } from './ready-pods.ts';
import { hostnameProblems, sysctlProblems, systemProblems } from './sandbox.ts';
import { startingPod } from './starting-pod.ts';

const options = z.strictObject({
  leastMemoryMi: z
    .int()
    .min(0)
    .default(6)
    .describe(
      'The lowest memory limit that passes, in Mi. Docker demands 6 and CRI-O up to 12; containerd with runc needs about 4.',
    ),
  clusterDomain: z.string().min(1).default('cluster.local').describe("The kubelets' DNS domain."),
});

const NEEDS = [...SCHEDULING_NEEDS, 'ServiceAccount'] as const;

type StartContext = Context<z.infer<typeof options>, (typeof NEEDS)[number]>;

/** Those that need the cluster come last, since a kind that is not known ends the rule. */
function* problemsOf(subject: PodSubject, context: StartContext): Iterable<Problem> {
  const { cluster, options: settings } = context;
  const { spec } = subject.pod;
  yield* memoryFloorProblems(spec, settings.leastMemoryMi, () => Sources.ofPod(subject, context));
  const launch = launchOf(subject.details);
  if (launch === undefined) return;
  const pod = startingPod(spec, launch);
  yield* rootProblems(pod);
  yield* imageProblems(pod);
  yield* commandProblems(pod);
  yield* resourceFieldProblems(pod);
  yield* mountProblems(pod);
  yield* probeProblems(pod);
  yield* sysctlProblems(pod);
  yield* hostnameProblems(pod, subject, settings.clusterDomain);
  let found: readonly Container[] | undefined;
  const ready = (): readonly Container[] => (found ??= readyContainers(subject, cluster));
  // These depend on the program, and a Pod that exists shows for itself whether it runs.
  if (!isFromCluster(subject)) {
    yield* healthPortProblems(pod);
    yield* sharedPortProblems(pod, ready);
  }
  yield* mountedFileProblems(pod, subject.namespace, cluster);
  if (isFromCluster(subject)) return;
  yield* linkedRunProblems(pod, subject.namespace, cluster, ready);
  yield* systemProblems(pod, subject, cluster);
  yield* podOnNamedNode(subject, cluster);
}

function* asLikely(problems: Iterable<Problem>): Iterable<Problem> {
  for (const problem of problems) yield { ...problem, basis: 'likely' };
}

export const containerStart = defineRule({
  id: 'container-start',
  summary: 'Finds Pods that the API server accepts, and that the kubelet or the container runtime will not start.',
  why: `The API server checks the form of a Pod. Much else is checked only on the Node, and shows as a status or an event of each Pod. This rule finds:

- **Containers:** user 0 under \`runAsNonRoot\`; an image name that cannot be parsed; a memory limit below what the runtime needs; a \`resourceFieldRef\` to a container that is not there.
- **Commands:** a flag or a whole command line in place of the program, also in an exec probe or a \`postStart\` hook.
- **Mounts:** a volume over \`/\`; a ConfigMap or Secret over \`/etc\`; a file inside such a volume; a \`subPathExpr\` with an unset variable; an \`emptyDir\` medium that is unknown or lacks its huge pages.
- **A folder in place of a file:** a mount that is named like one of its files and has no \`subPath\`, or a \`subPath\` that names no file while another file is left unmounted. Such a container starts only if its image has no file at that path.
- **A ConfigMap or Secret at \`/run\` or \`/run/secrets\`:** most images link \`/var/run\` to \`/run\`, and the API token or another volume then cannot be mounted inside it. A Pod that gets no token passes, also where the policy removes it, and so does a workload with a ready Pod that has both mounts.
- **One port in two containers,** which share the Pod's network. It passes where one seems to be only a declaration, as in a worker with the server's image, where a container names a single address for it, or where a ready Pod of the workload has both.
- **Probes:** a \`host\` on loopback, which is the Node's; a port that is declared only for UDP, except for services such as DNS that mostly listen on TCP too; \`/healthz\` or \`/readyz\` on another port than an operator's \`--health-probe-bind-address\` names.
- **The Pod:** a sysctl that applies to the whole Node; a hostname above 64 characters under \`setHostnameAsFQDN\`; an \`os\` that none of its Nodes runs.
- **\`nodeName\`:** a Node that does not exist, does not match, has a NoExecute taint, or lacks the room or the host port. Its kubelet fails the Pod at once, and a controller then creates one Pod after another.

It does not look into images or at a kubelet's settings. So it cannot tell an image that runs as root, a missing program or tag, or an unsafe sysctl that the kubelet does not allow. It never denies.`,
  defaultMode: 'warn',
  isPrediction: true,
  seesInjections: true,
  options,
  needs: NEEDS,
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: db }
spec:
  securityContext: { runAsNonRoot: true, runAsUser: 1000 }
  initContainers:
    - { name: chown, image: busybox, securityContext: { runAsUser: 0 } }
  containers: [{ name: app, image: postgres }]`,
  },

  checkPod: (subject, context) => (isSentByController(subject) ? [] : asLikely(problemsOf(subject, context))),
  checkWorkload: (change, context) => asLikely(workloadOnNamedNode(change, context)),
});
