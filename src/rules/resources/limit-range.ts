import { nameSome } from '../../base/wording.ts';
import { boundViolations } from '../../kube/admission/bound-violations.ts';
import { resourceConflicts } from '../../kube/admission/resource-conflicts.ts';
import { ONE } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { amountOf } from '../../kube/core/resources.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { isIdle } from '../../kube/workload/workload.ts';
import { hasWiderSuccessor } from '../../simulate/successors.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { FILLABLE_RESOURCES } from '../options.ts';
import { defineRule } from '../rule.ts';
import { Sources } from '../value-source.ts';
import { conflictProblem, violationProblem } from './bound-problems.ts';
import { allBounds, mayFill, POLICY_BOUNDS, policyBounds } from './bounds.ts';
import { describeFills } from './fill-patches.ts';
import { fillResource } from './fill.ts';
import { withdrawResources } from './supplied.ts';

export const limitRange = defineRule({
  ...POLICY_BOUNDS,
  summary: "Finds Pods that a LimitRange or the policy's own bounds will refuse.",
  why:
    'Kubernetes checks a LimitRange only when a Pod is created, so a Deployment that breaks one is accepted and ' +
    "gets no Pods. A LimitRange's default can also make a Pod invalid, by giving a container a limit below its " +
    'request or above the pod-level limit.\n\n' +
    'If several LimitRanges set different defaults, Kubernetes picks one at random, and a workload is denied only ' +
    'if it fails with every one of them. A LimitRange that would break existing workloads gets a warning that ' +
    'names them.',
  defaultMode: 'enforce',
  seesInjections: true,
  needs: ['LimitRange', ...WORKLOAD_KINDS],
  on: ['resize'],
  example: {
    state: `apiVersion: v1
kind: LimitRange
metadata: { name: caps }
spec:
  limits:
    - { type: Container, max: { memory: 2Gi } }`,
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: api }
spec:
  containers:
    - name: api
      image: api
      resources: { requests: { memory: 1Gi }, limits: { memory: 4Gi } }`,
  },

  *contradictions({ min, max, maxLimitRequestRatio }) {
    for (const resource in min) {
      const most = amountOf(max, resource);
      if (most === undefined || (amountOf(min, resource) ?? 0n) <= most) continue;
      yield {
        path: ['min', resource],
        message: `the minimum ${min[resource]} is above the maximum ${max?.[resource]}`,
      };
    }
    for (const resource in maxLimitRequestRatio) {
      if ((amountOf(maxLimitRequestRatio, resource) ?? ONE) >= ONE) continue;
      yield { path: ['maxLimitRequestRatio', resource], message: 'is below 1, but no limit can be below its request' };
    }
  },

  patchPod({ namespace, pod: { spec } }, context) {
    let filled = spec;
    for (const resource of FILLABLE_RESOURCES) {
      const wished = {
        requests: amountOf(context.options.min, resource),
        limits: amountOf(context.options.max, resource),
      };
      if ((wished.requests ?? wished.limits) === undefined || !mayFill(spec, resource, context)) continue;
      filled = fillResource(filled, resource, () => wished, { bounds: allBounds(namespace, context) });
    }
    return describeFills(spec, filled, "policy's bounds");
  },

  withdrawPatch: withdrawResources,

  *checkPod(subject, context) {
    const {
      namespace,
      pod: { spec },
    } = subject;
    const sources = Sources.ofPod(subject, context);
    const bounds = allBounds(namespace, context);
    const ofPolicy = boundViolations(spec, policyBounds(context.options));
    for (const violation of ofPolicy) yield violationProblem(violation, sources, bounds);
    context.endGate();
    const ranges = context.cluster.require('LimitRange').list(namespace);
    // A Pod with a conflict never reaches /validate, so here a manifest may say more than the webhook could.
    for (const conflict of resourceConflicts(spec)) yield conflictProblem(conflict, sources);
    const native = bounds.filter((one) => one.native);
    for (const violation of boundViolations(spec, native)) {
      const problem = violationProblem(violation, sources, bounds);
      yield hasWiderSuccessor(violation, spec, ranges)
        ? { ...problem, message: `${problem.message}, unless its release removes that one`, basis: 'likely' }
        : problem;
    }
  },

  checkObject: {
    *LimitRange({ record }, context) {
      context.endGate();
      const broken = topWorkloads(context.cluster, record.namespace).filter((workload) => {
        // A Job's Pods have mostly been created already.
        if (isIdle(workload) || workload.type.pods === 'to-completion') return false;
        const { spec } = context.podOf(workload);
        return boundViolations(spec, record.bounds).length > 0 || resourceConflicts(spec).length > 0;
      });
      if (broken.length === 0) return;
      yield {
        path: ['spec', 'limits'],
        message: `new Pods of ${nameSome(broken.map(describeObject))} will be refused under this LimitRange`,
        remedy: 'resize them before their next rollout or restart, or change the bounds and defaults',
        key: 'breaks workloads',
        basis: 'likely',
        twin: { restates: broken.map(describeObject), naming: `LimitRange "${record.name}"` },
      };
    },
  },
});
