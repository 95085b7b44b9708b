import { own } from '../../base/decode.ts';
import { parseQuantity } from '../../kube/core/quantity.ts';
import type { PoolRequests, Requests } from './result.ts';

function amountOf(quantity = '0'): bigint {
  return parseQuantity(quantity) ?? 0n;
}

/** CPU and memory, and whatever else changes. */
function resourcesOf(rows: readonly Requests[]): string[] {
  const changed = rows.flatMap(({ added }) => Object.keys(added).filter((resource) => added[resource] !== '0'));
  return [...new Set(['cpu', 'memory', ...changed])];
}

function mostAddedFirst<R extends Requests>(rows: readonly R[]): R[] {
  const difference = (a: R, b: R, resource: string): bigint =>
    amountOf(b.added[resource]) - amountOf(a.added[resource]);
  return rows.toSorted((a, b) => Number(difference(a, b, 'cpu') || difference(a, b, 'memory')));
}

function addedCell({ added }: Requests, resource: string): string {
  const quantity = own(added, resource) ?? '0';
  return amountOf(quantity) > 0n ? `+${quantity}` : quantity;
}

/** The first column is aligned to the left, and the others to the right. */
function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return rows.map((row) =>
    row.map((cell, at) => (at === 0 ? cell.padEnd(widths[at] ?? 0) : cell.padStart(widths[at] ?? 0))).join('  '),
  );
}

function titlesOf(resources: readonly string[]): string[] {
  return resources.flatMap((resource) => [`${resource.toUpperCase()} ADDED`, `${resource.toUpperCase()} AFTER`]);
}

export function namespaceTable(namespaces: readonly Requests[]): string[] {
  const resources = resourcesOf(namespaces);
  const rowOf = (row: Requests): string[] => [
    row.name,
    String(row.pods),
    ...resources.flatMap((resource) => [addedCell(row, resource), own(row.after, resource) ?? '0']),
  ];
  return aligned([['NAMESPACE', 'PODS', ...titlesOf(resources)], ...mostAddedFirst(namespaces).map(rowOf)]);
}

/** With the share of what the pool's Nodes can give. */
function afterCell({ after, allocatable }: PoolRequests, resource: string): string {
  const [requested = '0', all] = [own(after, resource), amountOf(own(allocatable, resource))];
  return all === 0n ? requested : `${requested} (${(amountOf(requested) * 100n) / all}%)`;
}

export function poolTable(pools: readonly PoolRequests[]): string[] {
  const resources = resourcesOf(pools);
  const rowOf = (row: PoolRequests): string[] => [
    row.name,
    String(row.nodes),
    ...resources.flatMap((resource) => [addedCell(row, resource), afterCell(row, resource)]),
  ];
  return aligned([['POOL', 'NODES', ...titlesOf(resources)], ...mostAddedFirst(pools).map(rowOf)]);
}
