import { isJsonObject, valueAt, type JsonObject } from '../base/decode.ts';
import { count } from '../base/wording.ts';
import { ApiServer } from '../cluster/api-server.ts';
import { dryRunPod, readOwnUsername } from '../cluster/pod-dry-run.ts';
import { credentialsFor, type ClusterChoice } from '../cluster/read-cluster.ts';
import type { Environment, EvaluationRequest } from '../engine/evaluation.ts';
import { podToDryRun } from '../engine/pod-to-dry-run.ts';
import type { PodDryRun } from '../kube/admission/pod-dry-run.ts';
import type { Refusal } from '../kube/admission/refusal.ts';
import type { Workload } from '../kube/workload/workload.ts';

/** A person waits for a whole folder, and webhooks may take up to 30 s. */
const TIMEOUT_MS = 10_000;
const AT_ONCE = 8;

/** Objects that may end a refusal, as `Kind.group`, by whoever refused. */
const CURES: Readonly<Partial<Record<Refusal['by'], RegExp>>> = {
  webhook: /^Namespace\.$|WebhookConfiguration\.|\.(?:kyverno\.io|gatekeeper\.sh|kubewarden\.io)$/,
  'unreachable-webhook': /^Namespace\.$|WebhookConfiguration\./,
  ValidatingAdmissionPolicy: /^Namespace\.$|^ValidatingAdmissionPolicy/,
  PodSecurity: /^Namespace\.$/,
  LimitRange: /^LimitRange\.$/,
  ResourceQuota: /^(?:LimitRange|ResourceQuota)\.$/,
  validation: /^LimitRange\.$/,
};

export interface DryRuns {
  readonly dryRunOf: (workload: Workload) => PodDryRun | undefined;
  readonly notes: string[];
}

/** A workload that borrows a template shares the dry run of the one that holds it. */
function keyOf(workload: Workload): string {
  const { group, kind, name } = workload.templateRef ?? workload;
  return `${group}/${kind}/${workload.namespace}/${name}/${workload.templateDigest}`;
}

function withoutServiceAccount(pod: JsonObject): JsonObject {
  const spec = isJsonObject(pod['spec']) ? pod['spec'] : {};
  return { ...pod, spec: { ...spec, serviceAccountName: undefined, serviceAccount: undefined } };
}

async function send(api: ApiServer, pod: JsonObject, sender: string | undefined): Promise<PodDryRun> {
  const result = await dryRunPod(api, pod, AbortSignal.timeout(TIMEOUT_MS), sender);
  if (result.refusal?.by !== 'missing-object' || result.refusal.kind !== 'ServiceAccount') return result;
  // A first install brings its ServiceAccount along. Another one shows the sidecars, but not who would refuse the Pod.
  const { seen } = await dryRunPod(api, withoutServiceAccount(pod), AbortSignal.timeout(TIMEOUT_MS), sender);
  return { seen: seen && { pod: seen.pod, isFinal: false }, failure: 'its ServiceAccount does not exist yet' };
}

/** Whether a manifest changes the labels of a stored Namespace. */
function relabels({ object, oldObject }: EvaluationRequest): boolean {
  const labels = valueAt(object, ['metadata', 'labels']);
  return (
    isJsonObject(labels) &&
    Object.entries(labels).some(([key, value]) => valueAt(oldObject, ['metadata', 'labels', key]) !== value)
  );
}

/** The cluster has answered as it is now, and the other manifests may change its mind. */
function allowForTheRest(result: PodDryRun, namespace: string, requests: readonly EvaluationRequest[]): PodDryRun {
  const bearing = requests.filter((one) =>
    one.kind === 'Namespace'
      ? valueAt(one.object, ['metadata', 'name']) === namespace && relabels(one)
      : ['', namespace].includes(one.namespace),
  );
  const changesMutators = bearing.some(({ kind }) => /^Namespace$|^Mutating/.test(kind));
  const seen = result.seen && { pod: result.seen.pod, isFinal: result.seen.isFinal && !changesMutators };
  const cures = result.refusal && CURES[result.refusal.by];
  const cure = cures && bearing.find(({ kind, group }) => cures.test(`${kind}.${group}`));
  return cure ? { seen, failure: `the ${cure.kind} among the manifests may change its result` } : { ...result, seen };
}

/** Sends the Pod of each workload among the requests, as the user of the kubeconfig. */
export async function runDryRuns(
  requests: readonly EvaluationRequest[],
  environment: Environment,
  cluster: ClusterChoice,
): Promise<DryRuns> {
  const wanted = requests.flatMap((request) => podToDryRun(request, environment) ?? []);
  const results = new Map<string, PodDryRun>();
  const api = new ApiServer(credentialsFor(cluster), TIMEOUT_MS);
  try {
    const sender = await api
      .signIn()
      .then(() => readOwnUsername(api, AbortSignal.timeout(TIMEOUT_MS)))
      .catch(() => undefined);
    const queue = wanted.values();
    const work = async (): Promise<void> => {
      for (const { workload, pod } of queue) {
        const { namespace } = workload;
        const result = allowForTheRest(await send(api, pod, sender), namespace, requests);
        results.set(keyOf(workload), { ...result, limitRanges: environment.snapshot.list('LimitRange', namespace) });
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  } finally {
    api.close();
  }
  const failures = [...results.values()].flatMap(({ failure }) => failure ?? []);
  const notes =
    failures.length === 0
      ? []
      : [
          `${failures.length} of ${count(results.size, 'dry run')} did not tell whether the Pod is admitted, such as one where ${failures[0]}.`,
        ];
  return { dryRunOf: (workload) => results.get(keyOf(workload)), notes };
}
