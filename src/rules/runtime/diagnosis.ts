import type { Path } from '../../base/path.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import type { Trouble } from '../../kube/pod/trouble.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';

export interface Diagnosis {
  /** From the container where the trouble names one, else from the Pod's spec. */
  readonly field: Path;
  /** Follows the Pod or Pods that it is true of. */
  readonly message: string;
  readonly remedy: string;
}

const EXIT_MEANINGS: Readonly<Record<number, string>> = {
  0: 'its command ends, but has to keep running',
  126: 'its command is not executable',
  127: 'its command was not found',
  137: 'it was killed, often by a failing liveness probe',
  139: 'a segmentation fault',
  143: 'it was told to stop, often by a failing liveness probe',
};

const SCHEDULING_REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/Insufficient|Too many pods/, 'lower its requests'],
  [/untolerated taint/, 'tolerate the taint'],
  [/node affinity\/selector/, 'correct its nodeSelector or node affinity'],
  [/anti-affinity|pod affinity|topology spread/, 'relax its Pod affinity or topology spread'],
  [/free ports/, 'drop its hostPort'],
  [/persistent ?volume|volume node/i, 'check its claims with kubectl describe pvc'],
  [/unschedulable/, 'uncordon a Node'],
];

function outOfMemory({ container: name }: Trouble, { profile }: PodRecord): Diagnosis {
  const { spec } = profile.sample;
  const own = containersOf(spec).find(({ container }) => container.name === name)?.container.resources.limits['memory'];
  const shared = spec.resources?.limits['memory'];
  const killed = `container "${name}" was OOMKilled`;
  if ((own ?? shared) === undefined) {
    return {
      field: ['resources'],
      message: `${killed} with no memory limit, so its Node ran out of memory`,
      remedy: 'set resources.requests.memory to its peak use, and a limit above that',
    };
  }
  return {
    field: ['resources', 'limits', 'memory'],
    message: `${killed} at ${own === undefined ? "the Pod's" : 'its'} memory limit of ${own ?? shared}`,
    remedy: `raise ${own === undefined ? 'spec.' : ''}resources.limits.memory above its peak use, or make it use less`,
  };
}

/** The cause in words, and the next step. It leaves out counts and times, so it stays the same while the cause does. */
export function diagnose(trouble: Trouble, pod: PodRecord): Diagnosis {
  const { cause, container, detail, exitCode } = trouble;
  const { spec } = pod.profile.sample;
  const who = `container "${container}"`;
  const describe = `kubectl describe pod -n ${pod.namespace} ${pod.name}`;
  const logs = `kubectl logs -n ${pod.namespace} ${pod.name} -c ${container}`;
  const say = (message: string, remedy: string, ...field: Path): Diagnosis => ({ field, message, remedy });
  switch (cause) {
    case 'out-of-memory':
      return outOfMemory(trouble, pod);
    case 'crashing': {
      const meaning = exitCode !== undefined && EXIT_MEANINGS[exitCode];
      const exit = exitCode === undefined ? '' : ` after exit code ${exitCode}${meaning ? ` (${meaning})` : ''}`;
      return say(`${who} is in CrashLoopBackOff${exit}`, `read the logs of its last run with ${logs} --previous`);
    }
    case 'no-image':
      return say(
        `${who} cannot pull its image "${detail}"`,
        `correct the name, the tag or imagePullSecrets; ${describe} shows the registry's answer`,
        'image',
      );
    case 'cannot-start':
      return say(`${who} cannot start: ${detail}`, "create what is missing, or correct the container's settings");
    case 'unschedulable': {
      const remedies = SCHEDULING_REMEDIES.filter(([sign]) => sign.test(detail)).map(([, remedy]) => remedy);
      return say(`Pending, as no Node can run it: ${detail}`, [...remedies, 'add a Node'].join(', or '));
    }
    case 'gated':
      return say(
        `Pending because of the scheduling gate ${spec.schedulingGates.map(({ name }) => `"${name}"`).join(', ')}`,
        'check the controller that has to remove the gate',
        'schedulingGates',
      );
    case 'unassigned':
      return say(
        `Pending, with no answer from scheduler "${spec.schedulerName || 'default-scheduler'}"`,
        'check that this scheduler runs, or correct schedulerName',
      );
    case 'starting':
      return container === undefined
        ? say('Pending on its Node, with no container started', `look for a volume or network fault with ${describe}`)
        : say(`Pending until init ${who} is done`, `see what it waits for with ${logs}`);
    case 'unready':
      return container === undefined
        ? say(`running but not ready${detail && `: ${detail}`}`, `check its Node and readiness gates with ${describe}`)
        : say(`${who} runs but does not become ready`, `read the failures of its probes with ${describe}`);
  }
}

export function remedyForRefusal(refusal: string): string {
  if (refusal.includes('exceeded quota')) return 'lower its replicas or resources, or raise the quota';
  if (refusal.includes('failed quota')) return 'set the requests and limits that the quota names';
  if (/usage per (?:Container|Pod)|limit to request ratio/.test(refusal)) return 'resize it to fit the LimitRange';
  if (/service ?account/i.test(refusal)) return 'create the ServiceAccount, or correct serviceAccountName';
  if (refusal.includes('PodSecurity')) return "set the securityContext that the namespace's level demands";
  if (refusal.includes('failed calling webhook')) return 'repair that webhook';
  return 'correct the template, or whatever refuses the Pods';
}
