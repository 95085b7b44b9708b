import { setTimeout as sleep } from 'node:timers/promises';
import { ApiServer, reasonOf, type DryRun } from '../cluster/api-server.ts';
import { credentialsFor, type ClusterChoice } from '../cluster/read-cluster.ts';
import { loadPolicy } from '../policy-file/load.ts';
import { digestsAt, RECEIPT_ANNOTATION } from '../report/receipt.ts';

/** The flags of `plimsoll verify`. */
export interface VerifyOptions extends ClusterChoice {
  readonly namespace: string;
  readonly policy?: string | undefined;
  /** In seconds. */
  readonly timeout: number;
}

export interface VerifyResult {
  readonly passed: boolean;
  readonly lines: readonly string[];
}

const STAGES = ['mutate', 'validate'];
const RETRY_MS = 1000;
/** The API server gives up on a request after 60 s, and its reason is worth waiting for. */
const ATTEMPT_MS = 65_000;

/** Fit for the restricted Pod Security level, which is checked between the two stages. */
const POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { generateName: 'plimsoll-verify-', annotations: { [RECEIPT_ANNOTATION]: 'true' } },
  spec: {
    restartPolicy: 'Never',
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [
      {
        name: 'never-run',
        image: 'plimsoll-verify:none',
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
      },
    ],
  },
};

const USUAL_CAUSES = [
  'Under failurePolicy Ignore the API server hides why. The usual causes:',
  '- the namespace is excluded, or the webhook configurations were deleted',
  '- no Plimsoll Pod is ready, or the configurations have no caBundle yet',
  '- a firewall or NetworkPolicy blocks the control plane (private GKE: set port=10250)',
  '- the control plane has no route to Pod addresses (EKS with an overlay network: set hostNetwork=true)',
];

/** Sends dry-run Pods until both stages answer, with the given policy if there is one, or time is up. */
export async function verify(
  { namespace, policy, timeout, ...cluster }: VerifyOptions,
  onWarning?: (warning: string) => void,
): Promise<VerifyResult> {
  const loaded = policy === undefined ? undefined : await loadPolicy(policy);
  for (const warning of loaded?.warnings(new Date()) ?? []) onWarning?.(warning);
  const wanted = loaded?.digest;
  const api = new ApiServer(credentialsFor(cluster), ATTEMPT_MS);
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const end = performance.now() + timeout * 1000;
  for (;;) {
    const result = await api
      .signIn()
      .then(() => api.dryRunCreate(path, POD, AbortSignal.timeout(ATTEMPT_MS)))
      .then(
        (dryRun) => judge(dryRun, namespace, wanted),
        (error: unknown) => failure(`The API server could not be asked: ${reasonOf(error)}`),
      );
    // A new connection may reach another API server, whose route to the webhook may work.
    api.close();
    if (result.passed || performance.now() >= end) return result;
    await sleep(RETRY_MS);
  }
}

/** A denial by the policy is no failure: it shows that the webhook was reached. */
function judge({ rejection, warnings }: DryRun, namespace: string, wanted: string | undefined): VerifyResult {
  const subject = `A dry-run Pod in namespace "${namespace}"`;
  const silent = STAGES.filter((stage) => digestsAt(stage, warnings).length === 0);
  if (silent.length > 0) {
    const cause = rejection === undefined ? USUAL_CAUSES : [`The API server said: ${rejection}`];
    return failure(
      `${subject} did not reach Plimsoll at ${silent.map((stage) => `/${stage}`).join(' or ')}.`,
      ...cause,
    );
  }
  const digests = [...new Set(STAGES.flatMap((stage) => digestsAt(stage, warnings)))].join(' and ');
  if (wanted !== undefined && !STAGES.every((stage) => digestsAt(stage, warnings).includes(wanted))) {
    return failure(
      `${subject} reached Plimsoll, but the policy in force is ${digests}, not ${wanted}.`,
      'Look for "policy rejected" in its log.',
    );
  }
  return { passed: true, lines: [`${subject} reached Plimsoll at /mutate and /validate, with policy ${digests}.`] };
}

function failure(...lines: string[]): VerifyResult {
  return { passed: false, lines };
}
