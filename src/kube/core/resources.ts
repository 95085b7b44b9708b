import { MalformedError, mapOf, own, shape, wrongType, type Decoder, type StringMap } from '../../base/decode.ts';
import { parseQuantity, type Milli } from './quantity.ts';

/** Resource names with their quantities as written. Decoding has checked that each one parses. */
export type ResourceList = StringMap;

/** Resource names with computed amounts. */
export type Amounts = ReadonlyMap<string, Milli>;

export type Side = 'requests' | 'limits';

export interface Resources {
  readonly requests: ResourceList;
  readonly limits: ResourceList;
}

export const SIDES: readonly Side[] = ['requests', 'limits'];
export const SIDE_NOUN: Readonly<Record<Side, string>> = { requests: 'request', limits: 'limit' };

const MAX_QUOTED_LENGTH = 40;

function quantity(value: unknown): string {
  if (value === null) return '0';
  if (typeof value !== 'string' && typeof value !== 'number') throw wrongType('a quantity', value);
  const written = String(value);
  if (parseQuantity(written) === undefined) {
    const quoted = JSON.stringify(written.slice(0, MAX_QUOTED_LENGTH));
    throw new MalformedError(`is ${quoted}, which is no quantity; write it like 500m, 2, 256Mi or 1.5G`);
  }
  return written;
}

export const resourceList: Decoder<ResourceList> = mapOf(quantity);
export const resources: Decoder<Resources> = shape<Resources>({ requests: resourceList, limits: resourceList });

export function amountOf(list: ResourceList | undefined, resource: string): Milli | undefined {
  const written = own(list, resource);
  return written === undefined ? undefined : parseQuantity(written);
}

export function amountsOf(list: ResourceList | undefined): Map<string, Milli> {
  const amounts = new Map<string, Milli>();
  for (const resource in list) amounts.set(resource, amountOf(list, resource) ?? 0n);
  return amounts;
}

export function isHugePages(resource: string): boolean {
  return resource.startsWith('hugepages-');
}

/** A resource such as `nvidia.com/gpu`, named outside Kubernetes' own domain. */
export function isExtended(resource: string): boolean {
  return resource.includes('/') && !resource.includes('kubernetes.io/');
}

/** Whether `spec.resources` can hold the resource. */
export function isPodLevelResource(resource: string): boolean {
  return resource === 'cpu' || resource === 'memory' || isHugePages(resource);
}

/** One value of a Pod: `app/requests.cpu`, or `requests.cpu` at pod level. A name stays when containers are moved. */
export function valueKey(container: string | undefined, side: Side, resource: string): string {
  return container === undefined ? `${side}.${resource}` : `${container}/${side}.${resource}`;
}
