import { isDeepStrictEqual } from 'node:util';
import { indexBy } from '../base/list-index.ts';
import { identify } from '../kube/core/identity.ts';
import type { Manifest } from '../manifests/load.ts';
import type { Report } from '../report/report.ts';

/** Charts and kustomizations that give one object in different forms, as the overlays of two environments do. */
export function rivalRoots(manifests: readonly Manifest[], namespace: string): string[] {
  const rendered = manifests.filter(({ root }) => root !== undefined);
  const versions = indexBy(rendered, ({ object }) => [JSON.stringify(identify(object, namespace))]);
  const disputed = [...versions.values()].filter(([first, ...rest]) =>
    rest.some(({ root, object }) => root !== first?.root && !isDeepStrictEqual(object, first?.object)),
  );
  return [...new Set(disputed.flat().flatMap(({ root }) => root ?? []))].sort();
}

/** Rivals cannot be applied together, so each makes a set with all that has no rival. */
export function setsToJudge(manifests: readonly Manifest[], rivals: readonly string[]): Manifest[][] {
  if (rivals.length === 0) return [[...manifests]];
  return rivals.map((rival) => manifests.filter(({ root = '' }) => root === rival || !rivals.includes(root)));
}

/** What an earlier list holds already is about an object that is in every set. */
function union<T>(lists: readonly (readonly T[] | undefined)[]): T[] {
  const seen = new Set<string>();
  return lists.flatMap((list = []) => {
    const added = list.filter((item) => !seen.has(JSON.stringify(item)));
    for (const item of added) seen.add(JSON.stringify(item));
    return added;
  });
}

export function mergeReports(reports: readonly Report[], summary: Report['summary']): Report {
  const [first] = reports;
  if (first !== undefined && reports.length === 1) return first;
  return {
    findings: union(reports.map(({ findings }) => findings)),
    skipped: union(reports.map(({ skipped }) => skipped)),
    exceptions: union(reports.map(({ exceptions }) => exceptions)),
    errors: union(reports.map(({ errors }) => errors)),
    judged: union(reports.map(({ judged }) => judged)),
    ...(first?.patches && { patches: union(reports.map(({ patches }) => patches)) }),
    notes: union(reports.map(({ notes }) => notes)),
    summary,
  };
}
