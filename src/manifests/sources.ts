import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readTextFile, readTextFileSync, readTextStream, unreadable } from '../base/files/read.ts';
import type { InputProblem } from '../base/input-error.ts';
import { kustomizationIn, patchFilesOf, type Kustomization } from './kustomize.ts';
import { CHART_FILE } from './render/chart.ts';

export const STANDARD_INPUT = '-';
export const STANDARD_INPUT_NAME = '<stdin>';
const MANIFEST_NAME = /\.(ya?ml|json)$/i;

export type Source =
  /** `named` is false for a file that was only found in a folder. */
  | {
      readonly type: 'text';
      readonly file: string;
      readonly text: string;
      readonly named: boolean;
      readonly isPiped: boolean;
    }
  | { readonly type: 'other-file' }
  /** A kustomization found in a folder, or one of its patches. */
  | { readonly type: 'kustomize-file' }
  /** These two stand for their files where `renders` is set. A chart's path is its folder or archive. */
  | { readonly type: 'chart'; readonly path: string; readonly named: boolean }
  | { readonly type: 'kustomization'; readonly kustomization: Kustomization; readonly named: boolean }
  | { readonly type: 'unreadable'; readonly problems: readonly InputProblem[] };

/** Reads files, folders (recursively, by name) and `-`. What several paths or links lead to is read once. */
export async function* readSources(paths: readonly string[], { renders = false } = {}): AsyncGenerator<Source> {
  const visited = new Set<string>();
  const kustomizeFiles = new Set<string>();

  async function* visit(path: string, named: boolean): AsyncGenerator<Source> {
    const wanted = named || MANIFEST_NAME.test(path);
    try {
      // A dangling link matters only if it is named like a manifest.
      const stats = wanted || existsSync(path) ? statSync(path) : undefined;
      const identity = stats?.isFile() || stats?.isDirectory() ? realpathSync.native(path) : path;
      if (visited.has(identity)) return;
      if (stats?.isDirectory()) {
        visited.add(identity);
        yield* visitFolder(path, named);
      } else if (renders && named && standsForFolder(path)) yield* visit(dirname(path), true);
      else if (renders && named && path.endsWith('.tgz')) yield { type: 'chart', path, named };
      else if (named || (wanted && stats?.isFile())) {
        visited.add(identity);
        const text = stats?.isFile() ? readTextFileSync(path, stats.size) : await readTextFile(path);
        yield { type: 'text', file: path, text, named, isPiped: !stats?.isFile() };
      } else yield { type: 'other-file' };
    } catch (error) {
      yield { type: 'unreadable', problems: unreadable(path, error).problems };
    }
  }

  async function* visitFolder(folder: string, named: boolean): AsyncGenerator<Source> {
    const names = readdirSync(folder).filter(isSearched).sort();
    if (renders && names.includes(CHART_FILE)) {
      yield { type: 'chart', path: folder, named };
      return;
    }
    const kustomization = kustomizationIn(folder, names);
    if (kustomization !== undefined && renders) {
      yield { type: 'kustomization', kustomization, named };
      if (named) return;
      visited.add(realpathSync.native(kustomization.file));
    } else if (kustomization !== undefined) {
      for (const file of [kustomization.file, ...patchFilesOf(kustomization)]) kustomizeFiles.add(file);
    }
    for (const path of names.map((name) => join(folder, name))) {
      if (kustomizeFiles.has(path)) yield { type: 'kustomize-file' };
      else yield* visit(path, false);
    }
  }

  for (const path of new Set(paths)) {
    if (path === STANDARD_INPUT) yield await readStandardInput();
    else yield* visit(path, true);
  }
}

function standsForFolder(file: string): boolean {
  return basename(file) === CHART_FILE || kustomizationIn(dirname(file), [basename(file)]) !== undefined;
}

function isSearched(name: string): boolean {
  return !name.startsWith('.') && name !== 'node_modules';
}

async function readStandardInput(): Promise<Source> {
  const file = STANDARD_INPUT_NAME;
  try {
    return { type: 'text', file, text: await readTextStream(process.stdin, file), named: true, isPiped: true };
  } catch (error) {
    return { type: 'unreadable', problems: unreadable(file, error).problems };
  }
}
