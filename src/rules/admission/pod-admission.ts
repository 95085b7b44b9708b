import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { countSteps } from '../../base/steps.ts';
import { nameSome } from '../../base/wording.ts';
import { DryRunFailed, type PodDryRun } from '../../kube/admission/pod-dry-run.ts';
import { measureOf } from '../../kube/admission/quota.ts';
import { requestedOfQuota, type Refusal } from '../../kube/admission/refusal.ts';
import { parseQuantity } from '../../kube/core/quantity.ts';
import { podCost } from '../../kube/pod/cost.ts';
import { detailedContainers, type PodDetails } from '../../kube/pod/details.ts';
import { containersOf, describeContainer, type Pod } from '../../kube/pod/pod.ts';
import type { Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { invalidPodProblems } from './invalid-pods.ts';

const MAX_DETAIL_LENGTH = 600;
const MAX_SEARCHED_LENGTH = 10_000;
/** Shorter values are mostly words such as `true`, which a reason needs. */
const SHORTEST_SECRET = 8;
const ABOUT_RESOURCES = /^\[?spec\.(?:\w+\[\d+\]\.)?resources/;

type Wording = Pick<Problem, 'message' | 'remedy' | 'coveredBy'>;

/** A full quota also refuses the dry run of a rollout that will finish, so a refusal counts only for what we cannot see. */
function isNewsOfQuota(refusal: Refusal, { seen }: PodDryRun, { spec }: Pod): boolean {
  if (refusal.detail.startsWith('insufficient quota')) return true;
  if (seen?.isFinal) return false;
  if (refusal.detail.startsWith('failed quota')) return true;
  return requestedOfQuota(refusal).some(([key, amount]) => {
    const measure = measureOf(key);
    return measure && (parseQuantity(amount) ?? 0n) > (podCost(spec, measure.side).get(measure.resource) ?? 0n);
  });
}

/** Whoever refused the Pod may quote it, and a finding goes to the audit log. */
function withoutValues(detail: string, details: PodDetails | undefined): string {
  let text = detail.slice(0, MAX_SEARCHED_LENGTH);
  for (const { container } of detailedContainers(details)) {
    for (const { value = '' } of container.env) {
      countSteps(10);
      if (value.length >= SHORTEST_SECRET) text = text.replaceAll(value, '...');
    }
  }
  return text;
}

function wordingOf(refusal: Refusal, dryRun: PodDryRun, pod: Pod): Wording | undefined {
  const detail = refusal.detail.replaceAll(/\s+/g, ' ').slice(0, MAX_DETAIL_LENGTH);
  const by = (who: string): string => `${who} refused a dry run of its Pod${detail && `: ${detail}`}`;
  const injected = containersOf(pod.spec)
    .filter(({ container }) => container.isInjected)
    .map(describeContainer);
  const change = `change the template${injected.length > 0 ? ` or the ${nameSome(injected)}` : ''}`;
  switch (refusal.by) {
    case 'webhook':
      return {
        message: by(`webhook "${refusal.name}"`),
        remedy: `${change}, or ask the webhook's owners for an exception`,
      };
    case 'ValidatingAdmissionPolicy':
      return {
        message: by(`${refusal.by} "${refusal.name}"`),
        remedy: `${change}, or ask the policy's owners for an exception`,
      };
    case 'unreachable-webhook':
      return {
        message: `no Pod can be created while webhook "${refusal.name}" fails: ${detail}`,
        remedy: "ask the cluster's operators to repair the webhook, or to delete its configuration",
      };
    case 'PodSecurity':
      return {
        message: by(`Pod Security "${refusal.name}"`),
        remedy: `${change}, or have the namespace's level lowered`,
      };
    case 'LimitRange':
      return {
        message: by('a LimitRange'),
        remedy: 'resize the containers, including injected ones',
        coveredBy: ['limit-range'],
      };
    case 'ResourceQuota':
      if (!isNewsOfQuota(refusal, dryRun, pod)) return undefined;
      return {
        message: by('a ResourceQuota'),
        remedy: 'fit all containers, including injected ones, into the quota, or raise it',
        coveredBy: ['quota-fit', 'quota-rollout'],
      };
    case 'validation':
      return {
        message: by('the API server'),
        remedy: change,
        coveredBy: ABOUT_RESOURCES.test(detail) ? ['limit-range'] : undefined,
      };
    case 'another-plugin':
      return { message: by('the API server'), remedy: change };
    // The same apply may bring it, and missing-reference says so.
    case 'missing-object':
      return undefined;
  }
}

export const podAdmission = defineRule({
  id: 'pod-admission',
  summary: 'Finds templates whose Pods the API server will refuse.',
  why:
    'An accepted workload can end up with no Pods: a policy engine may check only Pods, Pod Security may refuse ' +
    'an injected sidecar, or a webhook may be down. With [a dry run of the Pod](predictions.md#the-dry-run), this ' +
    'rule reports who refused the Pod and why, unless another rule reports the cause or the same apply may fix ' +
    'it. Without a dry run, it finds a StatefulSet name that is too long, and whitespace around an image name. It ' +
    'never denies, because the real Pod is created by a different user than the dry run.',
  defaultMode: 'warn',
  isPrediction: true,
  seesInjections: true,
  options: z.strictObject({
    ignore: z
      .array(z.string().min(1))
      .default([])
      .describe(
        'Webhooks and ValidatingAdmissionPolicies that refuse the dry run but not the real Pod; * is a wildcard.',
      ),
  }),
  needs: [],
  example: {
    manifest: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: app, image: 'nginx ' }]`,
  },

  *checkPod({ origin, pod, details }, { options }) {
    if (origin.type !== 'template') return;
    const { workload, dryRun = {} } = origin;
    let isInvalid = false;
    // One by one, since reading the details may end the rule.
    for (const problem of invalidPodProblems(workload, details)) {
      isInvalid = true;
      yield problem;
    }
    const { refusal, failure } = dryRun;
    if (failure !== undefined) throw new DryRunFailed(failure);
    if (refusal === undefined || (refusal.by === 'validation' && isInvalid)) return;
    if ('name' in refusal && fitsAnyGlob(options.ignore, refusal.name)) return;
    const wording = wordingOf({ ...refusal, detail: withoutValues(refusal.detail, details) }, dryRun, pod);
    if (wording !== undefined) yield { ...wording, path: ['spec'], key: 'refused', basis: 'likely' };
  },
});
