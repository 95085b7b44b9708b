import { own, type StringMap } from '../../base/decode.ts';
import { describeObject, isKind, REPLICA_SET } from '../../kube/core/reference.ts';
import { formatSelector } from '../../kube/core/selector.ts';
import { describeService, type Service } from '../../kube/objects/service.ts';
import { WORKLOAD_TYPES } from '../../kube/workload/types.ts';
import { POD_SOURCES } from '../../simulate/disruption/members.ts';
import {
  allBackends,
  backendOf,
  backendsOf,
  selectsWorkload,
  servicesOf,
  type Backend,
  type Scene,
} from '../../simulate/network/backends.ts';
import { declares, servingPorts } from '../../simulate/network/endpoint-ports.ts';
import { isTopWorkload } from '../../snapshot/workloads.ts';
import { NAME_KEYS } from '../near-miss.ts';
import type { Problem } from '../problem.ts';
import {
  describeMismatch,
  isNamesake,
  isOnWorkloadOnly,
  isOtherComponent,
  isPartlyMet,
  mayComeToMatch,
  slipIn,
  unmetLabels,
} from './meant-backend.ts';

const OPERATOR = /operator|controller|manager/;
/** ReplicaSets are most of a cluster's workloads, and hardly any is written by hand. */
const STRAY_KINDS = WORKLOAD_TYPES.filter((type) => !isKind(type, REPLICA_SET)).map(({ name }) => name);

function takesItsPorts({ ports }: Service, { pod }: Backend): boolean {
  return ports.some((port) => declares(pod.spec, port));
}

function mayTakeItsPorts(service: Service, backend: Backend): boolean {
  return servingPorts(backend.pod.spec).length === 0 || takesItsPorts(service, backend);
}

function canBeMeant({ isIdle, workload }: Backend): boolean {
  return !isIdle && workload?.job === undefined;
}

function isNamedAfter({ name }: Service, { object }: Backend): boolean {
  return `-${name}-`.includes(`-${object.name}-`);
}

/** Pods that have their Service are a sibling's, as `mysql` is to `mssql`, unless this one is named after them too. */
function isSlipOf(service: Service, wanted: StringMap, backend: Backend, scene: Scene): boolean {
  if (slipIn(wanted, backend) === undefined) return false;
  return isNamedAfter(service, backend) || servicesOf(backend, scene).every(({ name }) => name === service.name);
}

/** Evidence that holds even while the rest of an apply is yet to come. */
function isClearlyFor(service: Service, backend: Backend, scene: Scene): boolean {
  const wanted = service.selector?.matchLabels;
  if (wanted === undefined || !canBeMeant(backend)) return false;
  if (backend.workload?.serviceName === service.name || isSlipOf(service, wanted, backend, scene)) return true;
  if (isOtherComponent(wanted, backend)) return false;
  if (isNamesake(service.name, backend)) return mayTakeItsPorts(service, backend);
  return isOnWorkloadOnly(wanted, backend) && takesItsPorts(service, backend);
}

function looksLikeItsPods(service: Service, wanted: StringMap, backend: Backend): boolean {
  if (isNamesake(service.name, backend) || isOnWorkloadOnly(wanted, backend)) return true;
  const unmet = unmetLabels(wanted, backend).map(([key]) => key);
  if (isOtherComponent(wanted, backend)) return false;
  if (NAME_KEYS.some((key) => own(wanted, key) !== undefined && !unmet.includes(key)))
    return mayTakeItsPorts(service, backend);
  const hasLikeKeys = unmet.every((key) => NAME_KEYS.includes(key) || own(backend.labels, key) !== undefined);
  return hasLikeKeys && takesItsPorts(service, backend);
}

/** Evidence once everything has arrived: Pods that fit the Service, and that no other one serves. */
function isLikelyFor(service: Service, wanted: StringMap, backend: Backend, scene: Scene): boolean {
  if (!canBeMeant(backend) || backend.isOperated || OPERATOR.test(backend.object.name)) return false;
  return looksLikeItsPods(service, wanted, backend) && servicesOf(backend, scene).length === 0;
}

/** A port in common is too little to hold a Service that was empty before against a new workload. */
function isRelated(service: Service, wanted: StringMap, backend: Backend): boolean {
  return isNamedAfter(service, backend) || isPartlyMet(wanted, backend);
}

/** A forgotten namespace puts one of the two into `default`. */
function strayWorkload(service: Service, { cluster, namespace }: Scene): string | undefined {
  const stray = STRAY_KINDS.flatMap((kind) => cluster.forHint(kind).list(namespace === 'default' ? '' : 'default'))
    .filter((one) => one.namespace !== namespace && isTopWorkload(one) && selectsWorkload(service.selector, one))
    .filter((one) => isNamesake(service.name, backendOf(one)))
    .find((one) => cluster.forHint('Service').get(one.namespace, service.name) === undefined);
  if (stray === undefined) return undefined;
  // A tenant may have no right to learn the names of other namespaces.
  const isNamed = stray.namespace === 'default' || !cluster.isLive;
  return `${describeObject(stray)} in ${isNamed ? `namespace "${stray.namespace}"` : 'another namespace'} does`;
}

function noEndpoints(service: Service, but?: string): Problem {
  const selector = formatSelector(service.selector ?? {});
  return {
    path: ['spec', 'selector'],
    message: `${describeService(service)} will have no endpoints: no Pod or template matches its selector "${selector}"${but ? `, but ${but}` : ''}`,
    remedy: "make the selector match the Pods' labels",
    basis: 'likely',
    key: `${service.name} ${selector}`,
    twin: { id: `selector of ${service.name}` },
  };
}

function meantFor(service: Service, wanted: StringMap, backend: Backend, isSuspect: boolean): Problem {
  return {
    ...noEndpoints(service, describeMismatch(wanted, backend)),
    absence: { what: 'a matching workload', isSuspect, changesWith: backend.workload?.type.name },
  };
}

/** Argo Rollouts rewrites the selectors of the Services that a Rollout names. */
function isSteeredBy({ workload }: Backend, service: Service): boolean {
  return workload?.services.some(({ name }) => name === service.name) ?? false;
}

function isWaiting(service: Service, wanted: StringMap, backends: readonly Backend[]): boolean {
  return backends.some((one) => isSteeredBy(one, service) || mayComeToMatch(wanted, one));
}

/** State files list only the kinds that a namespace has, so one listed kind shows that they cover its workloads. */
function requireAllPods({ cluster }: Scene): void {
  cluster.require(POD_SOURCES.find((kind) => cluster.coverage(kind) === 'complete') ?? 'Deployment', 'complete');
}

/** For a Service that selects nothing. */
export function selectsNothing(service: Service, scene: Scene): Problem | undefined {
  const wanted = service.selector?.matchLabels ?? {};
  const backends = allBackends(scene);
  if (isWaiting(service, wanted, backends)) return undefined;
  const clear = backends.find((one) => isClearlyFor(service, one, scene));
  if (clear !== undefined) return meantFor(service, wanted, clear, true);
  requireAllPods(scene);
  const likely = backends.find((one) => isLikelyFor(service, wanted, one, scene));
  if (likely !== undefined) return meantFor(service, wanted, likely, false);
  const stray = strayWorkload(service, scene);
  const problem = noEndpoints(service, stray);
  if (stray === undefined)
    return { ...problem, remedy: `${problem.remedy}, unless an operator will make the Pods`, basis: 'advice' };
  return {
    ...problem,
    remedy: 'put both in one namespace',
    absence: { what: 'a matching workload', isSuspect: false },
  };
}

/** For a Service that does not select these Pods. With `wasSelected`, it did until this update. */
export function leftEmptyBy(
  backend: Backend,
  service: Service,
  scene: Scene,
  wasSelected: boolean,
): Problem | undefined {
  const { selector, isUnattended } = service;
  if (selector === undefined || isUnattended) return undefined;
  const wanted = selector.matchLabels;
  const isClear = wasSelected || isClearlyFor(service, backend, scene);
  if (!isClear && !(isRelated(service, wanted, backend) && isLikelyFor(service, wanted, backend, scene)))
    return undefined;
  if (backendsOf(selector, scene).length > 0) return undefined;
  const backends = allBackends(scene);
  if (isWaiting(service, wanted, backends)) return undefined;
  if (!isClear && backends.some((one) => isClearlyFor(service, one, scene))) return undefined;
  if (!isClear) requireAllPods(scene);
  return meantFor(service, wanted, backend, isClear);
}
