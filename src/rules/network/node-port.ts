import { describeObject } from '../../kube/core/reference.ts';
import type { Route, RouteBackend } from '../../kube/objects/route.ts';
import { ALB_TARGET_TYPE, describeService, type Service } from '../../kube/objects/service.ts';
import {
  whyThroughNodes,
  type ControllerView,
  type NodePortReason,
} from '../../simulate/network/ingress-controllers.ts';
import type { Problem } from '../problem.ts';

const TARGET_PODS = `set ${ALB_TARGET_TYPE} to ip`;
const WORDING: Readonly<Record<NodePortReason, readonly [needs: string, remedy: string]>> = {
  'instance-stated': ['the target type "instance" needs', TARGET_PODS],
  'instance-by-default': ['an ALB needs by default', TARGET_PODS],
  'no-endpoint-group': ['GKE needs without a network endpoint group', 'turn on ingress in cloud.google.com/neg'],
};

export function* missingNodePort(
  route: Route,
  backend: RouteBackend,
  service: Service,
  cluster: ControllerView,
): Generator<Problem> {
  if (route.kind !== 'Ingress' || !service.isClusterIp) return;
  const reason = whyThroughNodes(route, service, cluster);
  if (reason === undefined) return;
  const [needs, remedy] = WORDING[reason];
  const { namespace, name } = service;
  const id = `${describeObject(route)} to a node port of ${name}`;
  yield {
    path: [...backend.path, 'name'],
    message: `${describeObject(route)} routes to ${describeService(service)}, which lacks the node port that ${needs}`,
    remedy: `${remedy}, or use a NodePort Service`,
    basis: 'likely',
    key: id,
    twin: { id },
    absence: { what: 'that change', isSuspect: true, read: { kind: 'Service', namespace, name } },
  };
}
