import { indentOf, type LiteralLine, type Outline, type Writer } from './template-outline.ts';

/** The indentation, any dashes and the key: `  - name:`. */
const HEAD = /^ *(?:- +)*[\w./-]+:(?= |$)/;
const CONTENT = /^\s*[^\s#]/;
const SEPARATOR = /^---(?:\s|$)/;

export function headOf(line: string): string | undefined {
  return HEAD.exec(line)?.[0];
}

function canWrite({ start, hasAction }: LiteralLine, rendered: string): boolean {
  return hasAction ? rendered.startsWith(start) : rendered.trimEnd() === start;
}

/**
 * Ties lines of one rendered document to the lines of its template. Helm records nothing of the kind, so a line is
 * given only where no other can have written it.
 */
export class TemplateLines {
  readonly #rendered: readonly string[];
  readonly #insertions: readonly Writer[];
  /** The template's lines between the separators around this document, or none if that is not certain. */
  readonly #lines: readonly LiteralLine[] = [];
  /** The branch that is known to have run. */
  readonly #taken: string = '';

  constructor({ lines, insertions }: Outline, rendered: readonly string[]) {
    this.#rendered = rendered;
    this.#insertions = insertions;
    const kind = rendered.find((line) => headOf(line) === 'kind:') ?? '';
    const [anchor, rival] = lines.filter((line) => headOf(line.start) === 'kind:' && canWrite(line, kind));
    // What is inserted without indentation may be a whole document.
    if (anchor === undefined || rival !== undefined || insertions.some(({ indent }) => indent === 0)) return;
    const separators = lines.filter(({ start }) => SEPARATOR.test(start)).map(({ line }) => line);
    const from = separators.findLast((line) => line < anchor.line) ?? 0;
    const to = separators.find((line) => line > anchor.line) ?? Infinity;
    this.#lines = lines.filter(({ line }) => line > from && line < to);
    this.#taken = anchor.branch;
  }

  /**
   * The template's line for the rendered line at this index. It is `inserted` if the template has no such key, as for
   * what comes from the values, and undefined if several lines could have written it.
   */
  sourceOf(index: number): LiteralLine | 'inserted' | undefined {
    const text = this.#rendered[index] ?? '';
    const head = headOf(text);
    if (head === undefined) return 'inserted';
    const alike = this.#lines.filter(({ start }) => headOf(start) === head);
    const possible = alike.filter((line) => canWrite(line, text));
    if (possible.length === 0) return 'inserted';
    // Each of these has been written, so if there are no more in the result, they are there in order.
    const certain = alike.filter(({ branch }) => this.#taken.startsWith(branch));
    const written = this.#rendered.flatMap((line, at) => (headOf(line) === head ? [at] : []));
    if (certain.length === written.length) return possible.find((line) => line === certain[written.indexOf(index)]);
    return this.#onlyWriterOf(index, possible);
  }

  /** For a line in a loop or under a condition: the one that can have written it below its parent. */
  #onlyWriterOf(index: number, possible: readonly LiteralLine[]): LiteralLine | 'inserted' | undefined {
    const indent = indentOf(this.#rendered[index] ?? '');
    const isOuter = (line: string): boolean => CONTENT.test(line) && indentOf(line) < indent;
    const above = this.#rendered.slice(0, index).findLastIndex(isOuter);
    const parent = above < 0 ? { line: 0 } : this.sourceOf(above);
    if (typeof parent !== 'object') return undefined;
    const outer = this.#lines.filter(({ line, start }) => line > parent.line && isOuter(start));
    const isBelowParent = (writer: Writer): boolean =>
      writer.line >= parent.line &&
      !outer.some(({ line, branch }) => line <= writer.line && writer.branch.startsWith(branch));
    const [only = 'inserted', rival] = possible.filter(isBelowParent);
    const mayBeInserted = this.#insertions.some((one) => one.indent <= indent && isBelowParent(one));
    return only === 'inserted' || (rival === undefined && !mayBeInserted) ? only : undefined;
  }
}
