import {
  decodeAt,
  listOf,
  optional,
  optionalFlag,
  optionalInteger,
  shape,
  text,
  type JsonObject,
} from '../../base/decode.ts';
import { toReference, wireReference, type Metadata, type Named } from '../core/metadata.ts';
import type { ObjectReference } from '../core/reference.ts';

/** What keeps a Pod from working, as its status tells. */
export interface Trouble {
  readonly cause:
    | 'out-of-memory'
    | 'crashing'
    | 'no-image'
    | 'cannot-start'
    | 'unschedulable'
    | 'gated'
    | 'unassigned'
    | 'starting'
    | 'unready';
  readonly container?: string | undefined;
  /** What the kubelet or the scheduler says. Never what the container wrote, which may hold secrets. */
  readonly detail: string;
  readonly exitCode?: number | undefined;
  /** When it began or, for a kill, last happened, in milliseconds. NaN where the status does not say. */
  readonly at: number;
}

interface State {
  readonly reason: string;
  readonly message: string;
  readonly exitCode?: number;
  readonly finishedAt: string;
}

interface States {
  readonly waiting?: State;
  readonly terminated?: State;
}

interface ContainerStatus {
  readonly name: string;
  readonly image: string;
  readonly ready?: boolean;
  readonly restartCount?: number;
  readonly state: States;
  readonly lastState: States;
}

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
  readonly lastTransitionTime: string;
}

interface Status {
  readonly phase: string;
  readonly conditions: readonly Condition[];
  readonly initContainerStatuses: readonly ContainerStatus[];
  readonly containerStatuses: readonly ContainerStatus[];
}

const LONGEST_DETAIL = 400;
/** Between two back-offs a crashing container runs, and shows no reason. */
const RESTARTS_OF_A_LOOP = 2;
const IMAGE_FAULTS = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'];
const START_FAULTS = ['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError'];

const state = optional(shape<State>({ reason: text, message: text, exitCode: optionalInteger, finishedAt: text }));
const states = shape<States>({ waiting: state, terminated: state });
const containers = listOf(
  shape<ContainerStatus>({
    name: text,
    image: text,
    ready: optionalFlag,
    restartCount: optionalInteger,
    state: states,
    lastState: states,
  }),
);
const conditions = listOf(
  shape<Condition>({ type: text, status: text, reason: text, message: text, lastTransitionTime: text }),
);
const status = shape<Status>({
  phase: text,
  conditions,
  initContainerStatuses: containers,
  containerStatuses: containers,
});

function brief(message: string): string {
  const line = message.replaceAll(/\s+/g, ' ').trim().replace(/\.$/, '');
  return line.length > LONGEST_DETAIL ? `${line.slice(0, LONGEST_DETAIL).toWellFormed()}...` : line;
}

/** The runtime quotes a command with its variables expanded, and the value of a variable that it cannot set. */
function startFailure(message: string): string {
  const firstWordOf = (quoted: string): string => quoted.replace(/[\s=].*/s, ' ..."');
  return brief(message.replace(/(nul+ byte).*/is, '$1').replaceAll(/"(?:[^"\\]|\\.)*"?/gs, firstWordOf));
}

function faultOf(one: ContainerStatus): Trouble | undefined {
  const { name: container, ready, restartCount = 0 } = one;
  const { waiting } = one.state;
  const ended = one.state.terminated ?? one.lastState.terminated;
  const at = Date.parse(ended?.finishedAt ?? '');
  if (IMAGE_FAULTS.includes(waiting?.reason ?? '')) return { cause: 'no-image', container, detail: one.image, at };
  if (waiting && START_FAULTS.includes(waiting.reason)) {
    return { cause: 'cannot-start', container, detail: startFailure(waiting.message), at };
  }
  if (ended?.reason === 'OOMKilled') return { cause: 'out-of-memory', container, detail: '', at };
  const loops = waiting?.reason === 'CrashLoopBackOff' || (!ready && ended && restartCount >= RESTARTS_OF_A_LOOP);
  if (!loops || (ended?.exitCode === 0 && waiting?.reason !== 'CrashLoopBackOff')) return undefined;
  // The runtime, not the program, words a failure to start.
  if (ended?.reason === 'StartError')
    return { cause: 'cannot-start', container, detail: startFailure(ended.message), at };
  return { cause: 'crashing', container, detail: '', exitCode: ended?.exitCode, at };
}

function delayOf(read: Status, createdAt: number, isBound: boolean): Trouble | undefined {
  const unmet = (type: string): Condition | undefined =>
    read.conditions.find((condition) => condition.type === type && condition.status !== 'True');
  if (read.phase === 'Pending') {
    const { reason, message = '' } = unmet('PodScheduled') ?? {};
    if (reason === 'Unschedulable') {
      return { cause: 'unschedulable', detail: brief(message.replace(/ preemption: .*/s, '')), at: createdAt };
    }
    const cause = reason === 'SchedulingGated' ? 'gated' : isBound ? 'starting' : 'unassigned';
    const container = read.initContainerStatuses.find((one) => !one.state.waiting && !one.state.terminated)?.name;
    return { cause, container, detail: '', at: createdAt };
  }
  const unready = read.phase === 'Running' ? unmet('Ready') : undefined;
  if (unready === undefined) return undefined;
  const unreadyOnes = read.containerStatuses.filter(({ ready }) => !ready);
  const container = unreadyOnes.find((one) => one.state.terminated?.exitCode !== 0)?.name;
  // A Job's Pod is unready from when its first container is done.
  if (container === undefined && unreadyOnes.length > 0) return undefined;
  const detail = container === undefined ? brief(unready.message) : '';
  return { cause: 'unready', container, detail, at: Date.parse(unready.lastTransitionTime) || createdAt };
}

/** Faults come before mere delays. A healthy Pod has none. */
export function readTroubles(object: JsonObject, isBound: boolean): Trouble[] {
  const read = decodeAt(object, ['status'], status);
  const faults = [...read.initContainerStatuses, ...read.containerStatuses].flatMap((one) => faultOf(one) ?? []);
  const delay = delayOf(read, Date.parse(decodeAt(object, ['metadata', 'creationTimestamp'], text)), isBound);
  return delay === undefined ? faults : [...faults, delay];
}

/** The name of the refused Pod differs at each attempt, so it is left out. */
function refusalIn(message: string): string {
  return brief(message.replace(/^.*?(?:pods|Pod) "[^"]*" is (?:forbidden|invalid): |^Error creating: /is, ''));
}

/** Why a Deployment, ReplicaSet or ReplicationController gets no Pods. Other kinds tell that only in an Event. */
export function readCreateFailure(object: JsonObject): string | undefined {
  const failure = decodeAt(object, ['status', 'conditions'], conditions).find((condition) =>
    condition.status === 'True'
      ? condition.type === 'ReplicaFailure' && condition.reason === 'FailedCreate'
      : condition.reason === 'ReplicaSetCreateError',
  );
  return failure && refusalIn(failure.message);
}

export interface EventRecord extends Named {
  readonly about: ObjectReference;
  /** Only a `FailedCreate` Event has one. */
  readonly refusal: string | undefined;
  readonly at: number;
}

export function readEvent(object: JsonObject, { namespace, name }: Metadata): EventRecord {
  const field = (key: string): string => decodeAt(object, [key], text);
  return {
    namespace,
    name,
    about: toReference(decodeAt(object, ['involvedObject'], wireReference)),
    refusal: field('reason') === 'FailedCreate' ? refusalIn(field('message')) : undefined,
    at: Date.parse(field('lastTimestamp') || field('eventTime')) || 0,
  };
}
