import { load, YAMLException, type LoadOptions } from 'js-yaml';
import type { InputProblem } from '../base/input-error.ts';
import type { Path } from '../base/path.ts';
import type { Dialect } from './dialects.ts';
import { LineIndex, type Position } from './lines.ts';
import { OffsetIndex } from './offsets.ts';
import { MAX_DEPTH, NotPlainError, PlainCopier, TOO_DEEP, UNRENDERED } from './plain.ts';
import { splitDocuments, type Piece } from './split.ts';

export interface Place extends Position {
  readonly file: string;
}

export interface YamlDocument {
  /** Plain JSON, and never null: empty documents are left out. */
  readonly value: unknown;
  /** Where `path` is written or, if it is not, its nearest parent. */
  readonly placeOf: (path: Path) => Place;
}

export interface ParsedFile {
  readonly documents: YamlDocument[];
  /** One for each broken document. */
  readonly problems: InputProblem[];
}

/** A `{{` outside quotes, or one whose own quotes break the string around it: "{{ include "name" . }}". */
const TEMPLATE_LINE = /^[^"'#]*(?:\{\{|"[^"{]*\{\{[^"}]*")/;

/** js-yaml quotes the alias or tag in these, and that may be a password which starts with `*` or `!`. */
const QUOTING_REASONS: readonly (readonly [sign: RegExp, reason: string])[] = [
  [/^unidentified alias/, 'this alias names no anchor; quote a value that starts with *'],
  [
    /^(?:tag name|undeclared tag)|!</,
    'this tag is unknown or does not fit its value; quote a value that starts with !',
  ],
];

// Callers ask about one document after another, so keeping one index spares both time and memory.
let lastIndexed: { readonly piece: Piece; readonly index: OffsetIndex } | undefined;

/** Parses YAML or JSON text, as `readTextFile` gives it. */
export function parseDocuments(text: string, file: string, dialect: Dialect): ParsedFile {
  // js-yaml counts scalars and wrappers as levels, so its own limit only guards the stack.
  const options: LoadOptions & { maxDepth: number } = {
    schema: dialect.schema,
    json: dialect.duplicateKeys === 'last-wins',
    maxDepth: MAX_DEPTH + 10,
  };
  const copier = new PlainCopier(dialect);
  const parsed: ParsedFile = { documents: [], problems: [] };
  let lines: LineIndex | undefined;

  function placeAt(piece: Piece, offset: number): Place {
    lines ??= new LineIndex(text);
    return { file, ...lines.position(piece.start + offset) };
  }

  function placeOf(piece: Piece, path: Path): Place {
    if (lastIndexed?.piece !== piece) lastIndexed = { piece, index: new OffsetIndex(piece.source, options) };
    return placeAt(piece, lastIndexed.index.find(path));
  }

  for (const piece of splitDocuments(text)) {
    try {
      const value = copier.copyDocument(load(piece.source, options));
      if (value !== null) parsed.documents.push({ value, placeOf: (path) => placeOf(piece, path) });
    } catch (error) {
      if (error instanceof NotPlainError) {
        parsed.problems.push({ ...placeOf(piece, error.path), message: error.message });
      } else if (error instanceof YAMLException) {
        const { offset, message } = explainSyntaxError(error, piece.source);
        parsed.problems.push({ ...placeAt(piece, offset), message });
      } else throw error;
    }
  }
  return parsed;
}

/** Never quotes the text around the error: it may be a Secret. */
function explainSyntaxError(error: YAMLException, source: string): { offset: number; message: string } {
  const mark: { position: number } | undefined = error.mark;
  const offset = Math.min(mark?.position ?? 0, source.trimEnd().length);
  const line = source.slice(source.lastIndexOf('\n', offset - 1) + 1).split('\n', 1)[0] ?? '';
  if (error.reason.includes('maxDepth')) return { offset, message: TOO_DEEP };
  if (error.reason === 'duplicated mapping key') {
    const key = /^["']?([^\s:"']*)/.exec(source.slice(offset))?.[1] ?? '';
    return { offset, message: `the key "${key}" is given twice; keep one` };
  }
  if (TEMPLATE_LINE.test(line)) return { offset, message: UNRENDERED };
  const reason = QUOTING_REASONS.find(([sign]) => sign.test(error.reason))?.[1] ?? error.reason;
  return { offset, message: `not valid YAML or JSON: ${reason}` };
}
