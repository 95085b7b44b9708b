import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { valueAt } from '../../base/decode.ts';
import { peekArchive, peekDocuments, peekFolder, peekText } from '../peek.ts';

export const CHART_FILE = 'Chart.yaml';
/** How far piped output's chart is looked for, so that a run in a home folder stays quick. */
const MAX_FOLDERS_SEARCHED = 5000;

export interface Chart {
  readonly folder: string;
  readonly name: string;
  readonly isLibrary: boolean;
  readonly dependencies: readonly unknown[];
}

export function chartIn(folder: string): Chart | undefined {
  if (!existsSync(join(folder, CHART_FILE))) return undefined;
  const value = peekDocuments(join(folder, CHART_FILE))[0]?.value;
  const name = valueAt(value, ['name']);
  const listed =
    valueAt(value, ['dependencies']) ??
    valueAt(peekDocuments(join(folder, 'requirements.yaml'))[0]?.value, ['dependencies']);
  return {
    folder,
    name: typeof name === 'string' ? name : '',
    isLibrary: valueAt(value, ['type']) === 'library',
    dependencies: Array.isArray(listed) ? listed : [],
  };
}

/** The charts at or below the working directory, without their subcharts. */
export function chartsNearby(): Chart[] {
  const charts: Chart[] = [];
  const folders = ['.'];
  for (const folder of folders) {
    const chart = chartIn(folder);
    if (chart !== undefined) charts.push(chart);
    else if (folders.length < MAX_FOLDERS_SEARCHED) {
      const paths = peekFolder(folder).flatMap((name) => (/^\.|^node_modules$/.test(name) ? [] : [join(folder, name)]));
      folders.push(...paths.filter(isFolder));
    }
  }
  return charts;
}

function isFolder(path: string): boolean {
  try {
    return lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}

function unpackedSubcharts({ folder }: Chart): Chart[] {
  return peekFolder(join(folder, 'charts')).flatMap((name) => chartIn(join(folder, 'charts', name)) ?? []);
}

export interface TemplateFile {
  readonly file: string;
  /** Helm has read a packaged copy of it, which may be older. */
  readonly isCopy: boolean;
}

/** The file behind `templates/a.yaml` or `charts/ALIAS/templates/a.yaml`, unless that is only in an archive. */
export function templateFileOf(chart: Chart, steps: readonly string[]): TemplateFile | undefined {
  const [first, alias, ...rest] = steps;
  if (first !== 'charts') {
    const file = join(chart.folder, ...steps);
    return existsSync(file) ? { file, isCopy: false } : undefined;
  }
  const dependency = chart.dependencies.find((one) => (valueAt(one, ['alias']) ?? valueAt(one, ['name'])) === alias);
  const [unpacked, rival] = unpackedSubcharts(chart).filter(
    ({ name }) => name === (valueAt(dependency, ['name']) ?? alias),
  );
  if (unpacked !== undefined) return rival === undefined ? templateFileOf(unpacked, rest) : undefined;
  const repository = valueAt(dependency, ['repository']);
  const isLocal = typeof repository === 'string' && repository.startsWith('file://');
  const local = isLocal ? chartIn(join(chart.folder, repository.slice('file://'.length))) : undefined;
  const original = local && templateFileOf(local, rest);
  return original && { ...original, isCopy: true };
}

/** The text of the named templates that a chart and its subcharts define. A packed subchart is there whole. */
export function helpersOf(chart: Chart): string {
  const folder = join(chart.folder, 'templates');
  const own = peekFolder(folder).flatMap((name) => (name.startsWith('_') ? (peekText(join(folder, name)) ?? []) : []));
  const charts = join(chart.folder, 'charts');
  const packed = peekFolder(charts).flatMap((name) =>
    name.endsWith('.tgz') ? (peekArchive(join(charts, name)) ?? []) : [],
  );
  return [
    ...own,
    ...packed,
    ...unpackedSubcharts(chart)
      .filter(({ folder: sub }) => isFolder(sub))
      .map(helpersOf),
  ].join('\n');
}
