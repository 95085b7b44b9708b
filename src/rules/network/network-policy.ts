import * as z from 'zod';
import type { Path } from '../../base/path.ts';
import { describePolicy, DIRECTIONS, POLICY_TYPE, type NetworkPolicy } from '../../kube/objects/network-policy.ts';
import type { Service } from '../../kube/objects/service.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { BACKEND_NEEDS, backendOf, backendsOf } from '../../simulate/network/backends.ts';
import { policiesOver } from '../../simulate/network/policies.ts';
import type { Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { blockedDns, isWholeEgressOf, wrongEgressPorts, wrongIngressPorts, type PolicyScene } from './policy-ports.ts';
import { isMeantFor, missedPeers, missedPods } from './policy-selectors.ts';
import { judgeChange, templatePath } from './sides.ts';

function* ignoredRules(policy: NetworkPolicy): Generator<Problem> {
  for (const direction of DIRECTIONS) {
    // A rule that allows everything says the same as no limit.
    const isSelective = policy[direction].some(({ ports, peers }) => ports.length + peers.length > 0);
    if (!isSelective || policy.limits.includes(direction)) continue;
    yield {
      path: ['spec', 'policyTypes'],
      message: `the ${direction} rules of ${describePolicy(policy)} have no effect, as its policyTypes lack ${POLICY_TYPE[direction]}`,
      remedy: 'add that type, or remove the rules',
      basis: 'likely',
      standsAlone: true,
    };
  }
}

function* problemsOfPolicy(policy: NetworkPolicy, scene: PolicyScene, checkDns: boolean): Generator<Problem> {
  if (policy.isUnattended) return;
  yield* ignoredRules(policy);
  const selected = backendsOf(policy.selector, scene);
  if (selected.length === 0) yield* missedPods(policy, scene);
  yield* missedPeers(policy, scene);
  scene.cluster.require('Service', 'readable');
  for (const backend of selected) yield* wrongIngressPorts(policy, backend, scene);
  yield* wrongEgressPorts(policy, selected, scene);
  if (checkDns) yield* blockedDns(policy, selected, scene);
}

/** From the side of a Service or a workload, it is the policy that the same apply may still change. */
function seenFrom(path: Path, problems: Iterable<Problem>): Problem[] {
  return [...problems].map((problem) => ({
    ...problem,
    path,
    absence: problem.absence && { ...problem.absence, changesWith: undefined },
  }));
}

function problemsOfService(service: Service, scene: PolicyScene): Problem[] {
  const { cluster, namespace } = scene;
  if (service.selector === undefined || service.isUnattended) return [];
  if (cluster.require('NetworkPolicy', 'readable').list(namespace).length === 0) return [];
  return backendsOf(service.selector, scene).flatMap((backend) =>
    policiesOver(backend, cluster, namespace).flatMap((policy) =>
      seenFrom(['spec', 'ports'], wrongIngressPorts(policy, backend, scene, [service])),
    ),
  );
}

function* problemsOfWorkload(workload: Workload, around: PolicyScene, checkDns: boolean): Generator<Problem> {
  const scene = { ...around, proposed: workload };
  const { cluster, namespace } = scene;
  const policies = cluster.require('NetworkPolicy', 'readable').list(namespace);
  if (policies.length === 0) return;
  const backend = backendOf(workload);
  for (const policy of policiesOver(backend, cluster, namespace)) {
    const path = templatePath(workload, 'spec', 'containers');
    yield* seenFrom(path, wrongIngressPorts(policy, backend, scene));
    if (checkDns && !policy.isUnattended && isWholeEgressOf(policy, backend, scene))
      yield* seenFrom(path, blockedDns(policy, [backend], scene));
  }
  for (const policy of policies.filter((one) => !one.isUnattended && isMeantFor(one, backend)))
    yield* seenFrom(templatePath(workload, 'metadata', 'labels'), missedPods(policy, scene));
}

export const networkPolicy = defineRule({
  id: 'network-policy',
  summary:
    "Finds NetworkPolicies with a mistyped selector, a Service's port in place of the Pod's, or no access to DNS.",
  why:
    'A NetworkPolicy has no status, so a mistake in one shows only as timeouts, or as Pods that stay unprotected. ' +
    "Policies apply to the Pod's port, so one that opens the Service's port instead lets nothing through. Rules " +
    'for a direction that `policyTypes` omits have no effect.\n\n' +
    'A `podSelector` that matches nothing is reported only if there is a typo or a workload of the same name. A ' +
    '`namespaceSelector` is reported only if it names a Namespace by a label that the Namespace lacks, misspells ' +
    "its name, or asks for the labels of an application's Pods.\n\n" +
    'Egress rules also block DNS, unless some policy allows it. That policy may be applied next, so the webhook ' +
    "warns only if port 53 is open for TCP alone, or if a workload's only egress policy is named after the " +
    'workload.\n\n' +
    "All the NetworkPolicies of the namespace are considered together. A network add-on's own kinds of policy are " +
    'not read. At admission the rule warns only [with evidence of a ' +
    'mistake](policy.md#objects-that-are-not-there-yet).',
  defaultMode: 'warn',
  isPrediction: true,
  options: z.strictObject({
    checkDns: z
      .boolean()
      .default(true)
      .describe("Report egress rules that leave out DNS. Turn it off where a network add-on's own policy allows DNS."),
  }),
  needs: [...BACKEND_NEEDS, 'NetworkPolicy', 'Namespace'],
  example: {
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: shop }] }
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  ports: [{ port: 443, targetPort: 8443 }]`,
    manifest: `apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: web }
spec:
  podSelector: { matchLabels: { app: web } }
  ingress: [{ ports: [{ port: 443 }] }]`,
  },

  checkWorkload({ workload, old }, { cluster, options }) {
    if (workload.isOwned || old?.templateDigest === workload.templateDigest) return [];
    const scene = { cluster, namespace: workload.namespace };
    return judgeChange({ record: workload, old }, (version) => problemsOfWorkload(version, scene, options.checkDns));
  },

  checkObject: {
    NetworkPolicy: (change, { cluster, options }) =>
      judgeChange(change, (policy) =>
        problemsOfPolicy(policy, { cluster, namespace: policy.namespace }, options.checkDns),
      ),
    Service: (change, { cluster }) =>
      judgeChange(change, (service) => problemsOfService(service, { cluster, namespace: service.namespace })),
  },
});
