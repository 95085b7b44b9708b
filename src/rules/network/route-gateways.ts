import { isSlipFor } from '../../base/slip.ts';
import { nameSome } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { HttpRoute, RouteParent } from '../../kube/objects/route.ts';
import { describeService } from '../../kube/objects/service.ts';
import { namespaceLabels, permits, refusalOf, type Refusal } from '../../simulate/network/attachment.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import type { Problem } from '../problem.ts';

export const GATEWAY_NEEDS = ['Gateway', 'ReferenceGrant', 'Namespace', 'Service'] as const;
type GatewayView = ClusterView<(typeof GATEWAY_NEEDS)[number]>;

function explain({ reason, listeners }: Refusal, route: HttpRoute, parent: RouteParent): [why: string, remedy: string] {
  if (reason === 'NotAllowedByListeners')
    return [`allows no routes from namespace "${route.namespace}"`, "widen the listener's allowedRoutes"];
  if (reason === 'NoMatchingListenerHostname') {
    const [wanted, served] = [route.hostnames, listeners.map(({ hostname }) => hostname ?? '')].map(nameSome);
    return [`serves the hostname ${served}, not ${wanted}`, 'make the hostnames match'];
  }
  const wanted = [parent.listener && `"${parent.listener}"`, parent.port && `on port ${parent.port}`].filter(Boolean);
  const held = nameSome(listeners.map(({ name, port }) => `"${name}" on ${port}`));
  return [`has no listener ${wanted.join(' ')}, only ${held}`, 'correct sectionName or port'];
}

function* missingGateway(route: HttpRoute, parent: RouteParent, cluster: GatewayView): Generator<Problem> {
  const { namespace, name, path } = parent;
  const others = cluster.forHint('Gateway').list(namespace);
  // `check --live` reads only the namespaces of its manifests, so another one may just not have been read.
  if (namespace !== route.namespace && others.length === 0) return;
  const isSlip = others.some((one) => isSlipFor(name, one.name));
  if (!isSlip) cluster.require('Gateway', 'complete');
  const isElsewhere =
    namespace === route.namespace &&
    cluster
      .forHint('Gateway')
      .list('')
      .some((one) => one.name === name);
  yield {
    path: [...path, 'name'],
    message: `${describeObject(route)} needs Gateway "${name}", which is not in namespace "${namespace}"${isElsewhere ? ', though another namespace has one' : ''}`,
    remedy: 'correct the name or the namespace in parentRefs',
    basis: 'likely',
    absence: { what: 'it', isSuspect: isSlip || isElsewhere, read: { kind: 'Gateway', namespace, name } },
  };
}

export function* parentProblems(route: HttpRoute, cluster: GatewayView): Generator<Problem> {
  for (const parent of route.parents) {
    const gateway = cluster.require('Gateway', 'readable').get(parent.namespace, parent.name);
    if (gateway === undefined) {
      yield* missingGateway(route, parent, cluster);
      continue;
    }
    const home = cluster.bestEffort('Namespace').get('', route.namespace);
    const refusal = refusalOf(route, parent, gateway, home && namespaceLabels(home));
    if (refusal === undefined) continue;
    const [why, remedy] = explain(refusal, route, parent);
    yield {
      path: parent.path,
      message: `${describeObject(route)} will get no traffic from Gateway "${gateway.name}", which ${why}`,
      remedy,
      basis: 'likely',
      absence: { what: 'a change to the Gateway', isSuspect: true },
    };
  }
}

export function* missingGrants(route: HttpRoute, cluster: GatewayView): Generator<Problem> {
  // A mesh's route, whose parent is a Service, needs no grant.
  if (route.parents.length === 0) return;
  for (const backend of route.backends) {
    const { namespace, name, path } = backend;
    // The Service shows that its namespace has been read.
    if (namespace === route.namespace || cluster.forHint('Service').get(namespace, name) === undefined) continue;
    const grants = cluster.require('ReferenceGrant', 'complete').list(namespace);
    if (grants.some((grant) => permits(grant, route, backend))) continue;
    yield {
      path,
      message: `${describeObject(route)} may not route to ${describeService(backend)} in namespace "${namespace}", as no ReferenceGrant there allows it`,
      remedy: `add one for the HTTPRoutes of "${route.namespace}"`,
      basis: 'likely',
      absence: { what: 'it', isSuspect: false },
    };
  }
}
