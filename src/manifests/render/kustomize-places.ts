import { isDeepStrictEqual } from 'node:util';
import { childOf, valueAt } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import type { YamlDocument } from '../../yaml/documents.ts';
import type { SourcePlace } from '../load.ts';
import { peekDocuments } from '../peek.ts';

const nameOf = (object: unknown): unknown => valueAt(object, ['metadata', 'name']);

/** The path in a source of what is at `path` in the result. A patch can reorder a list, so its items go by name. */
function pathIn(source: unknown, result: unknown, [step, ...rest]: Path): Path | undefined {
  if (step === undefined) return [];
  const wanted = childOf(result, step);
  if (wanted === undefined) return childOf(source, step) === undefined ? [] : undefined;
  const name = childOf(wanted, 'name');
  const isWanted = (item: unknown): boolean =>
    name === undefined ? isDeepStrictEqual(item, wanted) : childOf(item, 'name') === name;
  const own = typeof step === 'number' && Array.isArray(source) ? source.findIndex(isWanted) : step;
  const written = childOf(source, own);
  if (written === undefined || (typeof wanted !== 'object' && written !== wanted)) return undefined;
  const further = pathIn(written, wanted, rest);
  return further && [own, ...further];
}

/** Finds the line, in a resource or a patch, that gives a built object its value. */
export class KustomizeSources {
  readonly #patchFiles: readonly string[];
  readonly #documents = new Map<string, YamlDocument[]>();

  /** The patch that applies last comes first. */
  constructor(patchFiles: readonly string[]) {
    this.#patchFiles = patchFiles;
  }

  placeOf(built: unknown, origin: string, path: Path): SourcePlace {
    const resource = this.#resourceOf(built, origin);
    if (resource === undefined) return { file: origin };
    const value = valueAt(built, path);
    const patches = this.#patchFiles
      .flatMap((file) => this.#ofKind(built, file))
      .filter((patch) => nameOf(patch.value) === nameOf(resource.value));
    // Every patch repeats the way to what it changes, so only a single value is taken to come from one.
    const isSingleValue = value !== undefined && typeof value !== 'object';
    for (const source of isSingleValue ? [...patches, resource] : [resource, ...patches]) {
      const written = pathIn(source.value, built, path);
      if (written !== undefined) return source.placeOf(written);
    }
    return { file: origin };
  }

  #resourceOf(built: unknown, file: string): YamlDocument | undefined {
    // A name can gain a prefix and a suffix, so `web-db` may come from `web` as well.
    const name = String(nameOf(built));
    const alike = this.#ofKind(built, file).filter(({ value }) => name.includes(String(nameOf(value))));
    const same = alike.filter(({ value }) => nameOf(value) === name);
    return [same, alike].find((candidates) => candidates.length === 1)?.[0];
  }

  #ofKind(built: unknown, file: string): YamlDocument[] {
    const documents = this.#documents.get(file) ?? peekDocuments(file);
    this.#documents.set(file, documents);
    return documents.filter(({ value }) => childOf(value, 'kind') === childOf(built, 'kind'));
  }
}
