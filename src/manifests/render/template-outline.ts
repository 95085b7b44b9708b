/** A place in a Go template that writes lines. */
export interface Writer {
  /** Counts from 1. */
  readonly line: number;
  /** The least indentation of what it writes. */
  readonly indent: number;
  /** The branches of `if`, `with` and `range` that it is in, outermost first, as `/3/7/`. */
  readonly branch: string;
}

/** A line that is written as it stands, up to its first action. */
export interface LiteralLine extends Writer {
  /** The text before its first action. */
  readonly start: string;
  readonly hasAction: boolean;
}

export interface Outline {
  readonly lines: readonly LiteralLine[];
  /** What can write any lines at all, as `toYaml . | nindent 8` does. */
  readonly insertions: readonly Writer[];
}

const ACTION = /\{\{-?\s*(?:\/\*[^]*?\*\/\s*-?|(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^"`])*?)\}\}/g;
const OPENS = /^(?:if|else|with|range|define|block)\b/;
const SILENT = /^(?:\/\*|(?:if|with|range|define|else|end|fail|break|continue)\b|\$\w*\s*:?=)/;
const INDENTED = /\bn?indent\s+(\d+)\s*(?:\|\s*trim\s*)?$/;
const KEY = /^ *(?:- +)*[^\s:]+:\s/;
/** Stands for an action. */
const MARK = '\0';

export function indentOf(line: string): number {
  return line.search(/[^ ]|$/);
}

/** The indentation of the lines that an action may add. A value after a key is taken to stay on its line. */
function insertedIndent(action: string, code: string, before: string): number | undefined {
  if (SILENT.test(code)) return undefined;
  if (/\bn?indent\b/.test(code)) return Number(INDENTED.exec(code)?.[1] ?? 0);
  if (KEY.test(`${before} `) || /^ *#/.test(before)) return undefined;
  return action.startsWith('{{-') && before.trim() === '' ? 0 : indentOf(before);
}

/** `-}}` trims the indentation of the next line, which then gets that of the action. */
function shiftsNextLine(action: string, before: string, after: string): boolean {
  const next = action.endsWith('-}}') ? /^\s*\n( *)[^\s{]/.exec(after)?.[1] : undefined;
  return next !== undefined && next !== (action.startsWith('{{-') ? '' : before);
}

/** Reads a template far enough to tell which of its lines are written, without running it. */
export function outlineOf(template: string): Outline {
  const branchOfLine = ['/'];
  const blocks: string[] = [];
  const insertions: Writer[] = [];
  let [masked, position] = ['', 0];
  const branch = (): string => `/${blocks.map((block) => `${block}/`).join('')}`;
  const append = (text: string): void => {
    masked += text;
    for (const _ of text.matchAll(/\n/g)) branchOfLine.push(branch());
  };
  for (const { 0: action, index } of template.matchAll(ACTION)) {
    append(template.slice(position, index));
    position = index + action.length;
    const code = action.replace(/^\{\{-?\s*/, '').replace(/-?\}\}$/, '');
    const before = template.slice(template.lastIndexOf('\n', index) + 1, index);
    const indent = shiftsNextLine(action, before, template.slice(position)) ? 0 : insertedIndent(action, code, before);
    if (/^(?:else|end)\b/.test(code)) blocks.pop();
    if (OPENS.test(code)) blocks.push(/^define\b/.test(code) ? 'define' : String(index));
    if (indent !== undefined) insertions.push({ line: branchOfLine.length, indent, branch: branch() });
    append(action.replaceAll(/.+/g, MARK));
  }
  append(template.slice(position));
  const lines: LiteralLine[] = [];
  for (const [at, text] of masked.split('\n').entries()) {
    const [start = '', ...rest] = text.split(MARK);
    const writer = { line: at + 1, indent: indentOf(start), branch: branchOfLine[at] ?? '/' };
    if (start.trim() !== '') lines.push({ ...writer, start: start.trimEnd(), hasAction: rest.length > 0 });
    // As in `{{ if .on }}replicas: 2{{ end }}`.
    else if (rest.some((part) => part.includes(':'))) insertions.push(writer);
  }
  const isRun = (writer: Writer): boolean => !writer.branch.includes('/define/');
  return { lines: lines.filter(isRun), insertions: insertions.filter(isRun) };
}
