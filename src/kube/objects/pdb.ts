import {
  decodeAt,
  MalformedError,
  optional,
  optionalIntOrString,
  optionalText,
  type JsonObject,
} from '../../base/decode.ts';
import type { Metadata, Named } from '../core/metadata.ts';
import { labelSelector, type LabelSelector } from '../core/selector.ts';

/** A number of Pods, or a percentage such as `50%`. */
type Share = number | string;

/** A PodDisruptionBudget. */
export interface Pdb extends Named {
  readonly deleting: boolean;
  readonly selector: LabelSelector | undefined;
  readonly minAvailable: Share | undefined;
  readonly maxUnavailable: Share | undefined;
  readonly unhealthyPodEvictionPolicy: string | undefined;
}

function share(value: unknown): Share | undefined {
  const written = optionalIntOrString(value);
  if (typeof written === 'string' && !(/^\d+%$/.test(written) && parseInt(written) <= 100)) {
    throw new MalformedError('must be a number without quotes, or a percentage from 0% to 100%');
  }
  if (typeof written === 'number' && written < 0) throw new MalformedError('must be 0 or more');
  return written;
}

export function readPdb(object: JsonObject, { namespace, name, deleting }: Metadata): Pdb {
  const minAvailable = decodeAt(object, ['spec', 'minAvailable'], share);
  const maxUnavailable = decodeAt(object, ['spec', 'maxUnavailable'], share);
  if (minAvailable !== undefined && maxUnavailable !== undefined) {
    throw new MalformedError('cannot be set together with minAvailable', ['spec', 'maxUnavailable']);
  }
  return {
    namespace,
    name,
    deleting,
    selector: decodeAt(object, ['spec', 'selector'], optional(labelSelector)),
    minAvailable,
    maxUnavailable,
    unhealthyPodEvictionPolicy: decodeAt(object, ['spec', 'unhealthyPodEvictionPolicy'], optionalText),
  };
}

/** Percentages round up, in both fields. */
function resolve(amount: Share, total: number): number {
  return typeof amount === 'number' ? amount : Math.ceil((parseInt(amount) * total) / 100);
}

/** Whether it is measured against the replicas of the Pods' controllers, which then need a `scale` subresource. */
export function needsScale({ minAvailable, maxUnavailable }: Pdb): boolean {
  return maxUnavailable !== undefined || typeof minAvailable === 'string';
}

/** How many Pods have to stay, of controllers with `scale` replicas in all. Undefined if the PDB has no measure. */
export function podsToKeep({ minAvailable, maxUnavailable }: Pdb, scale: number): number | undefined {
  if (typeof minAvailable === 'number') return minAvailable;
  if (scale === 0) return undefined;
  if (minAvailable !== undefined) return resolve(minAvailable, scale);
  return maxUnavailable === undefined ? undefined : Math.max(0, scale - resolve(maxUnavailable, scale));
}

/** Whether no number of replicas would leave room for an eviction. */
export function keepsEveryPod({ minAvailable, maxUnavailable }: Pdb): boolean {
  if (maxUnavailable !== undefined) return resolve(maxUnavailable, 100) === 0;
  return minAvailable === undefined || (typeof minAvailable === 'string' && resolve(minAvailable, 100) === 100);
}

/** Equal for budgets with the same selector. */
export function selectorKeyOf({ selector }: Pdb): string {
  return JSON.stringify(selector ?? null);
}

export function describePdb({ name }: Pdb): string {
  return `PodDisruptionBudget "${name}"`;
}
