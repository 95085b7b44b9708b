import { allowanceOf, CacheUsage } from '../snapshot/cache-limits.ts';
import { KINDS, toRecord, type KindName, type RecordOf } from '../snapshot/kinds.ts';
import type { Read } from '../snapshot/snapshot.ts';
import type { ApiServer } from './api-server.ts';
import { listEach } from './list-watch.ts';

/**
 * Reads objects of any size, up to what the cache allows their namespace. Beyond that the read of a namespace fails,
 * while a read of the whole cluster goes on without them, as the cache does: one namespace must not fail it for all.
 */
export async function readFresh(api: ApiServer, read: Read, signal: AbortSignal): Promise<RecordOf<KindName>[]> {
  const { kind } = read;
  const records: RecordOf<KindName>[] = [];
  const usages = new Map<string, CacheUsage>();
  const mostBytes = KINDS[kind].namespaced ? allowanceOf(kind).namespaceBytes : Infinity;
  await listEach(api, { ...read, forRecords: true }, signal, (object) => {
    // An unreadable object fails the read: without it, nothing is confirmed.
    const record = toRecord(kind, object);
    const usage = usages.get(record.namespace) ?? new CacheUsage();
    usages.set(record.namespace, usage);
    const cost = usage.costOf(kind, record);
    if (usage.bytes + cost <= mostBytes) {
      usage.add(record, cost);
      records.push(record);
    } else if (read.namespace !== '') throw new Error(`the namespace's ${kind} objects exceed the cache's limit`);
  });
  return records;
}
