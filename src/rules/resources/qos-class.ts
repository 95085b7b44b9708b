import * as z from 'zod';
import { own } from '../../base/decode.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { containerHolders, podLevelHolder, type Holder } from '../../kube/admission/bound-violations.ts';
import type { Bounds } from '../../kube/admission/limit-range.ts';
import { withLatePodLevelDefaults, withoutPodLevelResources } from '../../kube/admission/native-defaults.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import { amountOf, valueKey } from '../../kube/core/resources.ts';
import { defaultsPodLevelLate, dropsPodLevelResources } from '../../kube/core/version.ts';
import { hasPodLevelResources, type PodSpec } from '../../kube/pod/pod.ts';
import { isClassedByPodLevel, QOS_CLASSES, QOS_RESOURCES, qosClassOf } from '../../kube/pod/qos.ts';
import type { Patch, Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { Sources } from '../value-source.ts';
import { allBounds, mayFill } from './bounds.ts';
import { describeFills } from './fill-patches.ts';
import { addsFault, fillResource } from './fill.ts';
import { resourceDefaults } from './resource-defaults.ts';
import { withdrawResources } from './supplied.ts';

function promotePodLevel(spec: PodSpec, bounds: readonly Bounds[], kubernetesMinor: number | undefined): Patch[] {
  const stored = (one: PodSpec): PodSpec =>
    defaultsPodLevelLate(kubernetesMinor) ? withLatePodLevelDefaults(one) : one;
  if (qosClassOf(stored(spec)) === 'Guaranteed') return [];
  const { requests = {}, limits = {} } = spec.resources ?? {};
  const lacking = QOS_RESOURCES.filter((resource) => own(requests, resource) && !own(limits, resource));
  const added = Object.fromEntries(lacking.map((resource) => [resource, own(requests, resource) ?? '']));
  const promoted = stored({ ...spec, resources: { requests, limits: { ...limits, ...added } } });
  if (lacking.length === 0 || qosClassOf(promoted) !== 'Guaranteed' || addsFault(stored(spec), promoted, bounds))
    return [];
  const path = ['spec', 'resources'];
  const message = `the Pod has no ${joinWords(
    lacking.map((resource) => `limits.${resource}`),
    'or',
  )}`;
  const edits = lacking.map((resource) => ({ path: [...path, 'limits', resource], value: added[resource] }));
  const supplied = Object.fromEntries(lacking.map((one) => [valueKey(undefined, 'limits', one), added[one] ?? '']));
  return [
    {
      path,
      message,
      remedy: `set your own limits, or accept limits equal to its requests: ${joinWords(Object.values(added))}`,
      edits,
      supplied,
    },
  ];
}

function describeGap({ label, path, request, limit }: Holder, resource: string, sources: Sources): string | undefined {
  if (!limit) return `${label} has no ${resource} limit`;
  if (request === limit) return undefined;
  const requested =
    request === undefined ? '0' : formatQuantity(request, resource) + sources.note(path, 'requests', resource);
  return `${label} has ${resource} request ${requested} but limit ${formatQuantity(limit, resource)}${sources.note(path, 'limits', resource)}`;
}

function explain(
  spec: PodSpec,
  minimum: string,
  byPodLevel: boolean,
  sources: Sources,
): Pick<Problem, 'path' | 'message' | 'remedy'> {
  const podLevel = ['spec', 'resources'];
  if (byPodLevel && !hasPodLevelResources(spec)) {
    return {
      path: podLevel,
      message: 'an empty spec.resources hides the requests and limits of the containers',
      remedy: 'remove it',
    };
  }
  const where = byPodLevel ? 'in spec.resources' : 'on every container and init container';
  if (minimum === 'Burstable') {
    const path = byPodLevel ? podLevel : ['spec', 'containers', 0, 'resources'];
    const remedy = `set a cpu or memory request above zero${byPodLevel ? ` ${where}` : ''}`;
    return { path, message: 'it requests no cpu or memory', remedy };
  }
  const gaps = QOS_RESOURCES.flatMap((resource) =>
    (byPodLevel ? [podLevelHolder(spec, resource)] : containerHolders(spec, resource)).flatMap((holder) => {
      const text = describeGap(holder, resource, sources);
      return text === undefined ? [] : [{ text, path: holder.path }];
    }),
  );
  return {
    path: gaps[0]?.path ?? ['spec', 'containers'],
    message: nameSome(gaps.map(({ text }) => text)),
    remedy: `set cpu and memory limits equal to the requests ${where}`,
  };
}

export const qosClass = defineRule({
  id: 'qos-class',
  summary: 'Requires a minimum quality-of-service (QoS) class.',
  why:
    'A Node under pressure evicts BestEffort Pods first and Guaranteed Pods last. The class is computed from the ' +
    "Pod's spec after all defaults are applied. It is not read from the status, which a client can set to " +
    'anything. If the Pod has `spec.resources`, that field alone decides the class.',
  defaultMode: 'enforce',
  seesInjections: true,
  options: z.strictObject({
    minimum: z.enum(QOS_CLASSES).default('Burstable').describe('The lowest class that is admitted.'),
    promote: z
      .boolean()
      .default(false)
      .describe(
        'With a minimum of Guaranteed, fills the missing values that reach it: a limit equal to the request, or ' +
          'for both the limit (else the request) of resource-defaults. Values that the Pod sets are never changed.',
      ),
  }),
  needs: ['LimitRange'],
  example: {
    policy: 'rules:\n  qos-class: { minimum: Guaranteed }',
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: db }
spec:
  containers:
    - name: db
      image: postgres
      resources: { requests: { cpu: 1, memory: 1Gi }, limits: { cpu: 2, memory: 1Gi } }`,
  },

  patchPod({ namespace, pod: { spec } }, context) {
    const { minimum, promote } = context.options;
    if (minimum !== 'Guaranteed') return [];
    const bounds = allBounds(namespace, context);
    const { kubernetesMinor } = context.cluster;
    const isDropped = dropsPodLevelResources(kubernetesMinor);
    if (hasPodLevelResources(spec) && !isDropped) return promote ? promotePodLevel(spec, bounds, kubernetesMinor) : [];
    const defaults = context.optionsOf(resourceDefaults);
    let filled = spec;
    for (const resource of QOS_RESOURCES.filter((one) => mayFill(spec, one, context))) {
      const size = amountOf(defaults?.limits, resource) ?? amountOf(defaults?.requests, resource);
      // Without promotion, a limit that a later webhook set still gives the request, as it would have without ours.
      filled = fillResource(filled, resource, ({ requests }) => (promote ? { limits: requests ?? size } : {}), {
        bounds,
      });
    }
    const isReached =
      qosClassOf(isDropped ? withoutPodLevelResources(filled) : filled, kubernetesMinor) === 'Guaranteed';
    return isReached ? describeFills(spec, filled, 'values that make the Pod Guaranteed') : [];
  },

  withdrawPatch: withdrawResources,

  *checkPod(subject, context) {
    const [{ spec }, { kubernetesMinor }, { minimum }] = [subject.pod, context.cluster, context.options];
    const actual = qosClassOf(spec, kubernetesMinor);
    const shortfall = QOS_CLASSES.indexOf(minimum) - QOS_CLASSES.indexOf(actual);
    if (shortfall <= 0) return;
    // Only for the wording, so the denial does not come to rest on this lookup.
    const sources = Sources.ofPod(subject, context);
    const {
      path,
      message: cause,
      remedy,
    } = explain(spec, minimum, isClassedByPodLevel(spec, kubernetesMinor), sources);
    const message = `the Pod has QoS class ${actual}, below the required ${minimum}: ${cause}`;
    yield { path, message, remedy, key: 'class', excess: BigInt(shortfall), standsAlone: true };
  },
});
