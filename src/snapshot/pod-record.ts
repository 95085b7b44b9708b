import { hash } from 'node:crypto';
import { EMPTY_LIST, EMPTY_MAP, isJsonObject, own, type JsonObject, type StringMap } from '../base/decode.ts';
import { Interner } from '../base/interner.ts';
import { chargeOf, podUsage, type PodCharge, type Quota } from '../kube/admission/quota.ts';
import { SUPPLIED } from '../kube/admission/supplied.ts';
import { LAST_APPLIED, type Metadata, type Named } from '../kube/core/metadata.ts';
import type { Milli } from '../kube/core/quantity.ts';
import type { ObjectReference } from '../kube/core/reference.ts';
import { hostPortsOf, type HostPort } from '../kube/pod/host-ports.ts';
import { requiredOf, type PodAffinityTerm } from '../kube/pod/placement.ts';
import { containersOf, pod, serviceAccountOf, type Pod, type PodSpec } from '../kube/pod/pod.ts';
import { readPortHints } from '../kube/pod/port-hints.ts';
import { hasFinished, readPodStatus, withGrantedResources } from '../kube/pod/status.ts';
import { readTroubles, type Trouble } from '../kube/pod/trouble.ts';
import { TOKEN_MOUNT_PATH } from '../kube/pod/volumes.ts';
import { parentTypeOf, workloadTypeOf } from '../kube/workload/types.ts';
import { sharedSpec } from './shared-templates.ts';

/** What the Pods of one workload revision have in common. They share one copy of it. */
export interface PodProfile {
  readonly namespace: string;
  readonly labels: StringMap;
  readonly owner: ObjectReference | undefined;
  readonly charge: PodCharge;
  readonly serviceAccount: string;
  readonly hasToken: boolean;
  readonly priority: number;
  readonly hostPorts: readonly HostPort[];
  /** Of a bare Pod: the ports that it mentions, and so may listen on. */
  readonly portHints: readonly number[];
  /** The required terms. */
  readonly antiAffinity: readonly PodAffinityTerm[];
  /** One of these Pods, without its labels and Node, for a scan to judge. Its volume names may not be the others'. */
  readonly sample: Pod;
}

export interface PodRecord extends Named {
  readonly profile: PodProfile;
  readonly nodeName: string | undefined;
  readonly state: 'pending' | 'ready' | 'unready' | 'terminating' | 'finished';
  readonly troubles: readonly Trouble[];
}

const profiles = new Interner<PodProfile>();
const charges = new Interner<PodCharge>();
const samples = new Interner<Pod>();

/** Rules read only switches and names. A longer annotation can be a copy of the whole object. */
const LONGEST_ANNOTATION = 63;
/** Ours tells which of a Pod's values came from a policy. This holds those of about twenty containers. */
const LONGEST_SUPPLIED = 4096;

function sampleOf({ metadata, spec }: Pod): Pod {
  const kept = Object.entries(metadata.annotations).filter(
    ([key, value]) =>
      key !== LAST_APPLIED && value.length <= (key === SUPPLIED ? LONGEST_SUPPLIED : LONGEST_ANNOTATION),
  );
  return {
    metadata: { labels: EMPTY_MAP, annotations: kept.length > 0 ? Object.fromEntries(kept) : EMPTY_MAP },
    spec: { ...spec, nodeName: undefined },
  };
}

/** The revision of its owner that a Pod was made from. Undefined where the owner's template can change unmarked. */
function revisionOf({ spec }: Pod, { labels, owner }: Metadata): string | undefined {
  const type = workloadTypeOf(owner);
  if (type === undefined || !owner?.uid) return undefined;
  // The uid is part of the key already, and only a suspended Job's placement can be edited.
  if (type.pods === 'to-completion') return JSON.stringify([spec.nodeSelector, spec.affinity, spec.tolerations]);
  const label = type.revisionLabel ?? parentTypeOf(type)?.revisionLabel;
  return label && own(labels, label);
}

/** The Pods of one revision differ only in whether they were patched. Others are alike only if they say the same. */
function variantOf(sample: Pod, metadata: Metadata): string {
  const revision = revisionOf(sample, metadata);
  if (revision === undefined) {
    return hash('sha256', JSON.stringify(sample).replaceAll(/kube-api-access-\w{5}/g, ''), 'base64');
  }
  const { tolerations, topologySpreadConstraints, affinity, automountServiceAccountToken } = sample.spec;
  const placement = [tolerations.length, topologySpreadConstraints.length, affinity?.nodeAffinity !== undefined];
  return [revision, automountServiceAccountToken, ...placement].join();
}

function asJson(_key: string, value: unknown): unknown {
  return value instanceof Map ? [...value].join() : value;
}

function hasToken(spec: PodSpec, { metadata }: JsonObject): boolean {
  // A manifest has no uid, and gets its mount only when it is admitted.
  if (!(isJsonObject(metadata) && metadata.uid) && spec.automountServiceAccountToken !== false) return true;
  return containersOf(spec).some(({ container }) =>
    container.volumeMounts.some(({ mountPath }) => mountPath === TOKEN_MOUNT_PATH),
  );
}

export function readPodRecord(object: JsonObject, metadata: Metadata): PodRecord {
  const { namespace, name, labels, owner, deleting } = metadata;
  const decoded = pod(object);
  const { spec } = decoded;
  const status = readPodStatus(object);
  const charge = chargeOf(withGrantedResources(spec, status));
  const common = {
    namespace,
    owner,
    charge,
    serviceAccount: serviceAccountOf(spec),
    hasToken: hasToken(spec, object),
    priority: spec.priority ?? 0,
    hostPorts: hostPortsOf(spec),
    portHints: owner === undefined ? readPortHints(object['spec']) : EMPTY_LIST,
    antiAffinity: requiredOf(spec.affinity?.podAntiAffinity),
  };
  let state: PodRecord['state'] = status.phase === 'Running' ? 'unready' : 'pending';
  if (hasFinished(status)) state = 'finished';
  else if (deleting) state = 'terminating';
  else if (status.conditions.some((condition) => condition.type === 'Ready' && condition.status === 'True'))
    state = 'ready';
  const sample = sampleOf(decoded);
  const key = JSON.stringify(common, asJson) + variantOf(sample, metadata);
  const profile = profiles.share(key + JSON.stringify(labels), () => {
    // The spec is a copy, as the scheduler takes Pods that hold the very same one to be charged alike.
    const kept = samples.share(key, () => ({ metadata: sample.metadata, spec: { ...sharedSpec(sample.spec) } }));
    const sharedCharge = charges.share(JSON.stringify(charge, asJson), () => charge);
    return Object.assign(common, { labels, charge: sharedCharge, sample: kept });
  });
  const troubles = readTroubles(object, Boolean(spec.nodeName));
  return {
    namespace,
    name,
    profile,
    nodeName: spec.nodeName || undefined,
    state,
    troubles: troubles.length > 0 ? troubles : EMPTY_LIST,
  };
}

/** Neither finished nor on its way out. */
export function isActive({ state }: PodRecord): boolean {
  return state !== 'finished' && state !== 'terminating';
}

/** What a stored Pod adds to a quota's key. A finished one counts for `count/pods` alone. */
export function recordUsage(quota: Quota, key: string, record: PodRecord): Milli {
  return record.state === 'finished' && key !== 'count/pods' ? 0n : podUsage(quota, key, record.profile.charge);
}
