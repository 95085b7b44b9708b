import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { isSlipFor } from '../../base/slip.ts';
import { countSteps } from '../../base/steps.ts';
import { nameSome } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Ingress, Route, RouteBackend } from '../../kube/objects/route.ts';
import { describeService, type Service } from '../../kube/objects/service.ts';
import { formatPort } from '../../kube/pod/ports.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { isForIngressNginx } from '../../simulate/network/ingress-controllers.ts';
import { ROUTE_KINDS, routesTo } from '../../simulate/network/routes.ts';
import { nearlyNamed } from '../near-miss.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context } from '../rule.ts';
import { classProblems } from './ingress-class.ts';
import { missingNodePort } from './node-port.ts';
import { GATEWAY_NEEDS, missingGrants, parentProblems } from './route-gateways.ts';
import { eachAsFarAsKnown, judgeChange } from './sides.ts';

const options = z.strictObject({
  ignoreServices: z
    .array(z.string().min(1))
    .default(['*-operated', '*-es-http', '*-kb-http', 'rook-ceph-*'])
    .describe('Services that an operator creates later, by name or glob.'),
});

const NEEDS = [...ROUTE_KINDS, ...GATEWAY_NEEDS, 'IngressClass', 'Secret', ...WORKLOAD_KINDS] as const;
type Lookup = Context<z.infer<typeof options>, (typeof NEEDS)[number]>;

const SERVICE_SUFFIX = /-(?:svc|service)$/;

function* missingService(route: Route, backend: RouteBackend, lookup: Lookup): Generator<Problem> {
  const { namespace, name, path } = backend;
  const { cluster } = lookup;
  const others = cluster.forHint('Service').list(namespace);
  // `check --live` reads only the namespaces of its manifests, so another one may just not have been read.
  if ((namespace !== route.namespace && others.length === 0) || fitsAnyGlob(lookup.options.ignoreServices, name))
    return;
  const read = { kind: 'Service', namespace, name } as const;
  const stem = name.replace(SERVICE_SUFFIX, '');
  const similar = others.find((one) => isSlipFor(name, one.name) || one.name.replace(SERVICE_SUFFIX, '') === stem);
  if (similar === undefined) cluster.require('Service', 'complete');
  const near = similar ? `"${similar.name}" is` : nearlyNamed(cluster, read, route);
  yield {
    path: [...path, 'name'],
    message: `${describeObject(route)} routes to Service "${name}", which is not in namespace "${namespace}"${near && namespace === route.namespace ? `, though ${near}` : ''}`,
    remedy: 'correct the name or create it',
    basis: 'likely',
    key: `${namespace}/${name}`,
    // Helm's order proves nothing, since operators make Services from the resources that it sends last.
    absence: { what: 'it', isSuspect: near !== undefined, read },
  };
}

function* missingPort(route: Route, backend: RouteBackend, service: Service, { cluster }: Lookup): Generator<Problem> {
  const { port } = backend;
  const { namespace, name, type, ports } = service;
  countSteps(ports.length);
  if (port === undefined || type === 'external-name' || ports.length === 0) return;
  if (ports.some((one) => one.port === undefined || one.port === port || one.name === port)) return;
  const byTarget = ports.find(({ target }) => target === port);
  if (byTarget && route.kind === 'Ingress' && isForIngressNginx(route, cluster)) return;
  const held = nameSome(ports.map((one) => (one.name ? `${one.port} ("${one.name}")` : String(one.port))));
  const id = `${describeObject(route)} to ${name}:${port}`;
  yield {
    path: [...backend.path, 'port'],
    message: `${describeObject(route)} routes to port ${formatPort(port)} of ${describeService(service)}, which has only ${held}`,
    remedy: byTarget ? `use the Service's port ${byTarget.port}, not its targetPort` : 'use the same port in both',
    basis: 'likely',
    key: id,
    twin: { id },
    absence: { what: 'that change', isSuspect: true, read: { kind: 'Service', namespace, name } },
  };
}

function* backendProblems(route: Route, lookup: Lookup): Generator<Problem> {
  const seen = new Set<string>();
  for (const backend of route.backends) {
    const { namespace, name } = backend;
    const service = lookup.cluster.require('Service', 'readable').get(namespace, name);
    if (service !== undefined) yield* missingPort(route, backend, service, lookup);
    if (seen.has(`${namespace}/${name}`)) continue;
    seen.add(`${namespace}/${name}`);
    yield* service ? missingNodePort(route, backend, service, lookup.cluster) : missingService(route, backend, lookup);
  }
}

/** cert-manager makes most of these later, and a controller has a default certificate, so only a near miss counts. */
function* mistypedSecrets(ingress: Ingress, { cluster }: Lookup): Generator<Problem> {
  const { namespace, tlsSecrets } = ingress;
  for (const [index, name] of tlsSecrets.entries()) {
    if (name === '' || cluster.forHint('Secret').get(namespace, name) !== undefined) continue;
    const read = { kind: 'Secret', namespace, name } as const;
    const near = nearlyNamed(cluster, read, ingress);
    if (near === undefined) continue;
    cluster.require('Secret');
    yield {
      path: ['spec', 'tls', index, 'secretName'],
      message: `${describeObject(ingress)} needs Secret "${name}" for TLS, which is not in namespace "${namespace}", though ${near}`,
      remedy: 'correct the name or create it',
      basis: 'likely',
      absence: { what: 'it', isSuspect: true, read },
    };
  }
}

function problemsOfRoute(route: Route, lookup: Lookup): Iterable<Problem> {
  if (route.isUnattended) return [];
  const { cluster } = lookup;
  const ofKind =
    route.kind === 'Ingress'
      ? [classProblems(route, cluster), mistypedSecrets(route, lookup)]
      : [parentProblems(route, cluster), missingGrants(route, cluster)];
  return eachAsFarAsKnown([backendProblems(route, lookup), ...ofKind]);
}

/** The other side of a missing port: the Service arrives last, or loses the port. */
function* portsStillWanted(service: Service, lookup: Lookup): Generator<Problem> {
  if (service.isUnattended) return;
  for (const route of routesTo(service, lookup.cluster)) {
    const backends = route.backends.filter((one) => one.name === service.name && one.namespace === service.namespace);
    const [first] = backends;
    if (route.isUnattended || first === undefined) continue;
    const absence = { what: 'that change', isSuspect: true, changesWith: route.kind };
    for (const backend of backends) {
      for (const problem of missingPort(route, backend, service, lookup))
        yield { ...problem, path: ['spec', 'ports'], absence };
    }
    for (const problem of missingNodePort(route, first, service, lookup.cluster))
      yield { ...problem, path: ['spec', 'type'], absence };
  }
  lookup.cluster.require('Ingress', 'readable');
}

export const ingressBackend = defineRule({
  id: 'ingress-backend',
  summary:
    'Finds Ingresses and HTTPRoutes whose Service, port, class or Gateway does not exist or will not serve them.',
  why:
    'Kubernetes accepts a route that leads nowhere, and its visitors then get a 404 or a 503. A backend must name ' +
    "a Service and one of that Service's own ports. Only ingress-nginx also accepts a `targetPort`.\n\n" +
    'An Ingress whose class has no IngressClass passes once any Ingress of that class has an address. It is only ' +
    'audited for controllers that need no IngressClass, such as Contour. An Ingress with no class gets a warning ' +
    'if every class belongs to a controller that will ignore it, such as ingress-nginx without ' +
    '`--watch-ingress-without-class`. Otherwise it is audited.\n\n' +
    'An AWS load balancer needs a node port, unless an annotation, `--default-target-type` or EKS Auto Mode makes ' +
    'the target type `ip`. A class with parameters passes. GKE needs a node port for a Service that turns off ' +
    'network endpoint groups. A missing TLS Secret is reported only if another Secret was probably meant.\n\n' +
    'If the Gateway API is installed, an HTTPRoute also needs a listener that accepts its namespace and hostname, ' +
    'and a ReferenceGrant for a Service in another namespace. Routes that a controller owns pass. At admission ' +
    'the rule warns only [with evidence of a mistake](policy.md#objects-that-are-not-there-yet).',
  defaultMode: 'warn',
  isPrediction: true,
  options,
  needs: NEEDS,
  example: {
    state: 'apiVersion: v1\nkind: Service\nmetadata: { name: web }\nspec: { ports: [{ port: 80, targetPort: 8080 }] }',
    manifest: `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: shop }
spec:
  defaultBackend: { service: { name: web, port: { number: 8080 } } }`,
  },

  checkObject: {
    Ingress: (change, lookup) => judgeChange(change, (route) => problemsOfRoute(route, lookup)),
    HTTPRoute: (change, lookup) => judgeChange(change, (route) => problemsOfRoute(route, lookup)),
    Service: (change, lookup) => judgeChange(change, (service) => portsStillWanted(service, lookup)),
  },
});
