import * as z from 'zod';
import { defaultChoices } from '../../kube/admission/limit-range.ts';
import { amountOf } from '../../kube/core/resources.ts';
import { FILLABLE_RESOURCES, fillableQuantities } from '../options.ts';
import { defineRule } from '../rule.ts';
import { allBounds, mayFill } from './bounds.ts';
import { describeFills } from './fill-patches.ts';
import { fillResource, type Sizing } from './fill.ts';
import { withdrawResources } from './supplied.ts';

export const resourceDefaults = defineRule({
  id: 'resource-defaults',
  summary: 'Fills in the requests and limits that containers leave out.',
  why:
    'The scheduler assumes that a container without requests needs nothing, and the kubelet evicts it first. This ' +
    'rule adds the missing values. Added requests take up room on Nodes and in quotas.\n\n' +
    "A LimitRange's default takes precedence over these defaults. A default limit is raised to the container's " +
    'own request if that is higher. Defaults stay within every minimum and maximum, and one that would make the ' +
    'Pod invalid is left out. Containers in a Pod with pod-level resources get no cpu or memory defaults. An init ' +
    'container gets no more than the Pod requests without it: beside a container that requests 10m, it requests ' +
    '10m.',
  defaultMode: 'enforce',
  options: z.strictObject({
    requests: fillableQuantities()
      .default({ cpu: '100m', memory: '128Mi' })
      .describe('Requests for containers that have none.'),
    limits: fillableQuantities().default({}).describe('Limits for containers that have none.'),
  }),
  needs: ['LimitRange'],
  example: {
    policy: 'rules:\n  resource-defaults:\n    limits: { cpu: 500m }',
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: nginx
      resources: { requests: { cpu: 700m } }`,
  },

  *contradictions({ requests, limits }) {
    for (const resource in requests) {
      const limit = amountOf(limits, resource);
      if (limit === undefined || (amountOf(requests, resource) ?? 0n) <= limit) continue;
      const message = `the request ${requests[resource]} is above the limit ${limits?.[resource]}`;
      yield { path: ['requests', resource], message };
    }
  },

  *patchPod({ namespace, pod: { spec } }, context) {
    const { options, cluster } = context;
    // A container that another webhook has just added is still without its LimitRange defaults.
    const [choice] = defaultChoices(cluster.bestEffort('LimitRange').list(namespace)).choices;
    const bounds = allBounds(namespace, context);
    let filled = spec;
    for (const resource of FILLABLE_RESOURCES) {
      const [requests, limits] = [amountOf(options.requests, resource), amountOf(options.limits, resource)];
      if ((requests ?? limits) === undefined || !mayFill(spec, resource, context)) continue;
      const native: Sizing = {
        requests: amountOf(choice?.requests, resource),
        limits: amountOf(choice?.limits, resource),
      };
      const wished: Sizing = { requests: native.requests ?? requests, limits: native.limits ?? limits };
      filled = fillResource(filled, resource, () => wished, { bounds, native });
    }
    yield* describeFills(spec, filled, 'defaults');
    if (cluster.coverage('LimitRange') !== 'no-source') cluster.require('LimitRange');
  },

  withdrawPatch: withdrawResources,
});
