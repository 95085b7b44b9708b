import { heapSizeOf } from '../base/heap-size.ts';
import type { Named } from '../kube/core/metadata.ts';
import { WORKLOAD_KINDS } from '../kube/workload/types.ts';
import type { Workload } from '../kube/workload/workload.ts';
import { indexKeysOf, labelsOf, type KindName } from './kinds.ts';
import { SlimRevision } from './past-revision.ts';
import type { PodRecord } from './pod-record.ts';

const MIB = 2 ** 20;
const OBJECT_BYTES = MIB / 2;
/** What it takes to file a record by its name, and under one more index key. */
const FILING_BYTES = 160;
const INDEX_KEY_BYTES = 300;

/** The kinds that share one allowance in each namespace. Filling one takes nothing from the others. */
export interface Allowance {
  readonly namespaceBytes: number;
  readonly objectBytes: number;
}

const FOR_WORKLOADS: Allowance = { namespaceBytes: 64 * MIB, objectBytes: OBJECT_BYTES };
const FOR_DATA: Allowance = { namespaceBytes: 12 * MIB, objectBytes: OBJECT_BYTES };
/** A long binding can name the accounts of many namespaces, whose Pods would lose their tokens without it. */
const FOR_BINDINGS: Allowance = { namespaceBytes: 12 * MIB, objectBytes: Infinity };
const FOR_OTHERS: Allowance = { namespaceBytes: 12 * MIB, objectBytes: OBJECT_BYTES };

const ALLOWANCES: ReadonlyMap<KindName, Allowance> = new Map([
  ...(['Pod', 'ControllerRevision', ...WORKLOAD_KINDS] as const).map((kind) => [kind, FOR_WORKLOADS] as const),
  ['ConfigMap', FOR_DATA],
  ['Secret', FOR_DATA],
  ['RoleBinding', FOR_BINDINGS],
]);

export function allowanceOf(kind: KindName): Allowance {
  return ALLOWANCES.get(kind) ?? FOR_OTHERS;
}

/** The parts of a record that others may hold too: the Pods of a revision, or a Deployment and its ReplicaSet. */
function sharedPartsOf(record: Named): readonly object[] {
  if ('profile' in record) {
    const { profile } = record as PodRecord;
    return [profile, profile.sample];
  }
  if (!('template' in record)) return [];
  const { spec } = (record as Workload).template;
  const model = SlimRevision.modelOf(record);
  // A model is kept for as long as any revision that rests on it.
  if (model === undefined) return [record, spec];
  return spec === model.template.spec ? [model, spec] : [model, model.template.spec, spec];
}

function sizeOfPart(part: object): number {
  if ('template' in part)
    return heapSizeOf({ ...part, type: undefined, template: (part as Workload).template.metadata });
  return heapSizeOf('sample' in part ? { ...part, sample: undefined } : part);
}

function ownSizeOf(kind: KindName, record: Named): number {
  if ('profile' in record) return FILING_BYTES + heapSizeOf(record.name) + heapSizeOf((record as PodRecord).troubles);
  const filing = FILING_BYTES + INDEX_KEY_BYTES * indexKeysOf(kind, record).length;
  if (!('template' in record)) return filing + heapSizeOf(record) + heapSizeOf(labelsOf(record));
  if (SlimRevision.modelOf(record) === undefined) return filing;
  return filing + heapSizeOf(record.name) + heapSizeOf((record as Workload).template.metadata);
}

/** What the records under one allowance of one namespace take, with each shared part counted once. */
export class CacheUsage {
  bytes = 0;
  readonly #holders = new Map<object, number>();

  /** What `add` would add. */
  costOf(kind: KindName, record: Named): number {
    let cost = ownSizeOf(kind, record);
    for (const part of sharedPartsOf(record)) if (!this.#holders.has(part)) cost += sizeOfPart(part);
    return cost;
  }

  add(record: Named, cost: number): void {
    this.bytes += cost;
    for (const part of sharedPartsOf(record)) this.#holders.set(part, (this.#holders.get(part) ?? 0) + 1);
  }

  subtract(kind: KindName, record: Named): void {
    for (const part of sharedPartsOf(record)) {
      const holders = (this.#holders.get(part) ?? 0) - 1;
      if (holders > 0) this.#holders.set(part, holders);
      else this.#holders.delete(part);
    }
    this.bytes -= this.costOf(kind, record);
  }
}
