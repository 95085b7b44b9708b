import * as z from 'zod';
import type { Named } from '../../kube/core/metadata.ts';
import type { Service } from '../../kube/objects/service.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import {
  backendOf,
  backendsOf,
  isSameObject,
  servicesMaybeEmpty,
  servicesOf,
} from '../../simulate/network/backends.ts';
import type { Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { missingGoverningService } from './governing-service.ts';
import { PORT_NEEDS, portProblems, type PortScene } from './service-ports.ts';
import { leftEmptyBy, selectsNothing } from './service-selector.ts';
import { eachAsFarAsKnown, judgeChange, templatePath } from './sides.ts';

function sceneOf({ namespace }: Named, context: Omit<PortScene, 'namespace'>): PortScene {
  return { namespace, cluster: context.cluster, podOf: (workload) => context.podOf(workload) };
}

function problemsOfService(service: Service, scene: PortScene): Problem[] {
  if (service.selector === undefined || service.isUnattended) return [];
  const backends = backendsOf(service.selector, scene);
  if (backends.length > 0) return portProblems(service, backends, scene).map(({ problem }) => problem);
  const problem = selectsNothing(service, scene);
  return problem ? [problem] : [];
}

/** From the workload's side, it is the Service that the same apply may still change. */
function onWorkload(problem: Problem, workload: Workload, ...fields: string[]): Problem {
  const { absence } = problem;
  return {
    ...problem,
    path: templatePath(workload, ...fields),
    absence: absence && { ...absence, changesWith: 'Service' },
  };
}

function portsMissedBy(workload: Workload, around: PortScene): Problem[] {
  const scene = { ...around, proposed: workload };
  return servicesOf(backendOf(workload), scene)
    .filter(({ isUnattended }) => !isUnattended)
    .flatMap((service) => portProblems(service, backendsOf(service.selector ?? {}, scene), scene))
    .filter(({ backend }) => isSameObject(backend.object, workload))
    .map(({ problem }) => onWorkload(problem, workload, 'spec', 'containers'));
}

/** The Services that an update leaves behind, or that were meant for a new workload which none selects. */
function* servicesLeftEmpty(workload: Workload, old: Workload | undefined, around: PortScene): Generator<Problem> {
  const scene = { ...around, proposed: workload };
  const backend = backendOf(workload);
  const selecting = new Set(servicesOf(backend, scene));
  if (backend.isIdle || (old === undefined && selecting.size > 0)) return;
  const suspects = old
    ? servicesOf(backendOf(old), scene).filter((one) => !selecting.has(one))
    : servicesMaybeEmpty(scene);
  for (const service of suspects) {
    const problem = leftEmptyBy(backend, service, scene, old !== undefined);
    if (problem !== undefined) yield onWorkload(problem, workload, 'metadata', 'labels');
  }
}

export const serviceEndpoints = defineRule({
  id: 'service-endpoints',
  summary:
    'Finds Services that will have no endpoints or send to the wrong port, and StatefulSets without their Service.',
  why:
    'Kubernetes accepts a Service whatever it selects, and its clients then get refused connections or timeouts.\n\n' +
    'A selector that matches nothing gets a warning if it was clearly meant for a workload, which shows in a ' +
    'typo, in their names, or in ports that no other Service serves. Otherwise an operator may create the Pods ' +
    'later, so it is only audited. Labels that Pods get while they run, such as `role: primary`, pass.\n\n' +
    'A named `targetPort` must be declared by the Pods with the same protocol. A numeric one need not be ' +
    'declared. It is reported only if the template never mentions it and declares another port that fits, or if ' +
    'the selector also matches Pods that do not serve it.\n\n' +
    'A StatefulSet whose Service is missing gets a warning if it has several replicas or another Service was ' +
    'probably meant, and is audited otherwise. Services without a selector, of type `ExternalName` or owned by a ' +
    'controller pass, as do workloads with zero replicas. At admission the rule warns only [with evidence of a ' +
    'mistake](policy.md#objects-that-are-not-there-yet).',
  defaultMode: 'warn',
  isPrediction: true,
  options: z.strictObject({}),
  needs: PORT_NEEDS,
  example: {
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: shop, ports: [{ name: server, containerPort: 8080 }] }] }`,
    manifest: `apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  ports: [{ port: 80, targetPort: http }]`,
  },

  *checkWorkload({ workload, old }, context) {
    if (workload.isOwned) return;
    const scene = sceneOf(workload, context);
    const hasServices = context.cluster.require('Service', 'readable').list(workload.namespace).length > 0;
    const change = { record: workload, old };
    const ofTemplate =
      hasServices && old?.templateDigest !== workload.templateDigest
        ? [servicesLeftEmpty(workload, old, scene), judgeChange(change, (version) => portsMissedBy(version, scene))]
        : [];
    yield* eachAsFarAsKnown([...ofTemplate, judgeChange(change, (version) => missingGoverningService(version, scene))]);
  },

  checkObject: {
    Service: (change, context) =>
      judgeChange(change, (service) => problemsOfService(service, sceneOf(service, context))),
  },
});
