import type { z } from 'zod';
import { formatPath, type Path } from '../base/path.ts';
import { didYouMean } from '../base/suggest.ts';
import { keysAt, type JsonSchema } from '../policy/json-schema.ts';

type Issue = z.core.$ZodIssue;

export interface Complaint {
  readonly path: Path;
  readonly message: string;
}

const OURS_TO_WORD = 'no message';
const MISMATCHES = new Set(['invalid_type', 'invalid_value', 'invalid_union']);
const TYPE_NAMES = new Map([
  ['object', 'a mapping'],
  ['record', 'a mapping'],
  ['array', 'a list'],
  ['string', 'text'],
  ['number', 'a number'],
  ['int', 'a whole number'],
  ['boolean', 'true or false'],
]);

/** Parse options that let `explain` tell zod's stock messages from those the schema gives. */
export const EXPLAINABLE: z.core.ParseContext<Issue> = {
  reportInput: true,
  error: ({ code }) => (MISMATCHES.has(code) ? OURS_TO_WORD : undefined),
};

/** Words a schema issue for the author of the file: the key, what stands there and what may. */
export function explain(issue: Issue, schema: JsonSchema, parent: Path = []): Complaint[] {
  const path = [...parent, ...issue.path.map((step) => (typeof step === 'symbol' ? String(step) : step))];
  if (issue.code === 'unrecognized_keys') {
    const known = keysAt(schema, path);
    return issue.keys.map((key) =>
      complaint([...path, key], `unknown key${didYouMean(key, known)}; the keys allowed here are ${known.join(', ')}`),
    );
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => explain(inner, schema, path));
  if (issue.message !== OURS_TO_WORD) return [complaint(path, issue.message.replace(/^[A-Z](?=[a-z]+ )/, lowerCase))];
  // Of a union, the alternative that has the right shape knows best what is wrong.
  const closest = issue.code === 'invalid_union' ? issue.errors.find((inner) => !inner.every(isMismatch)) : undefined;
  return closest?.flatMap((inner) => explain(inner, schema, path)) ?? [complaint(path, describeMismatch(issue))];
}

function lowerCase(text: string): string {
  return text.toLowerCase();
}

function complaint(path: Path, message: string): Complaint {
  return { path, message: path.length === 0 ? message : `${formatPath(path)}: ${message}` };
}

function isMismatch(issue: Issue): boolean {
  return issue.path.length === 0 && MISMATCHES.has(issue.code);
}

function expectations(issue: Issue): string[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(expectations);
  if (issue.code === 'invalid_value') return issue.values.map(String);
  return issue.code === 'invalid_type' ? [TYPE_NAMES.get(issue.expected) ?? issue.expected] : [];
}

function describeMismatch(issue: Issue): string {
  const allowed = [...new Set(expectations(issue))];
  const expected = allowed.length > 2 ? `one of ${allowed.join(', ')}` : allowed.join(' or ');
  const { input } = issue;
  if (input === undefined) return `is missing; expected ${expected}`;
  const hint = typeof input === 'string' && issue.code !== 'invalid_type' ? didYouMean(input, allowed) : '';
  return `expected ${expected}, but found ${describeValue(input)}${hint}`;
}

function describeValue(value: unknown): string {
  if (value === null) return 'nothing';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return JSON.stringify(typeof value === 'string' && value.length > 60 ? `${value.slice(0, 60)}…` : value);
}
