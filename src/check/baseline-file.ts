import { readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import * as z from 'zod';
import { valueAt } from '../base/decode.ts';
import { readTextFile } from '../base/files/read.ts';
import { asError, InputError } from '../base/input-error.ts';
import { formatPath } from '../base/path.ts';
import { parseQuantity } from '../kube/core/quantity.ts';
import { printJson } from '../report/json.ts';
import { WORST_FIRST } from '../report/ranking.ts';
import type { BaselineEntry, Report } from '../report/report.ts';
import { CORE_YAML } from '../yaml/dialects.ts';
import { parseDocuments, type YamlDocument } from '../yaml/documents.ts';
import { applyBaseline, entriesFor } from './baseline.ts';

const FORMAT = 'plimsoll-baseline';
/** Users commit these files, so every later release has to read each version up to its own. */
const VERSION = 1;
const MAX_PROBLEMS = 10;
/** The key and not just the name, which any file that mentions plimsoll-baseline.json holds. */
const FORMAT_LINE = new RegExp(`\\bformat"?\\s*:\\s*"?${FORMAT}(?![\\w.-])`);
const CONFLICT_MARK = /^<{7} /m;

const text = z.string({ error: 'expected text' });
const COUNT = 'expected a whole number of at least 1';
const entrySchema = z.strictObject({
  kind: text,
  namespace: text,
  name: text,
  rule: text,
  field: text,
  action: z.enum(WORST_FIRST, { error: `expected one of ${WORST_FIRST.join(', ')}` }),
  excess: text
    .refine((one) => parseQuantity(one) !== undefined, { error: 'expected a quantity such as 1Gi' })
    .optional(),
  count: z.int({ error: COUNT }).min(1, { error: COUNT }).default(1),
});
const fileSchema = z.strictObject({
  format: z.literal(FORMAT),
  version: z.literal(VERSION, { error: `expected the number ${VERSION}` }),
  findings: z.array(entrySchema, { error: 'expected a list' }),
});

/** JSON with one entry a line. */
export function formatBaseline(entries: readonly BaselineEntry[]): string {
  const lines = entries.map(({ count, ...entry }) => {
    const spread = printJson({ ...entry, ...(count > 1 && { count }) }, 1);
    return `\n    ${spread.trim().replaceAll(/\n ?/g, ' ')}`;
  });
  return `{\n  "format": "${FORMAT}",\n  "version": ${VERSION},\n  "findings": [${lines.join(',')}\n  ]\n}\n`;
}

function refuseNewer({ value, placeOf }: YamlDocument): void {
  const version = valueAt(value, ['version']);
  if (typeof version !== 'number' || version <= VERSION) return;
  const message = `this baseline has format version ${version}, and this release reads up to ${VERSION}; upgrade Plimsoll`;
  throw new InputError({ ...placeOf(['version']), message });
}

export function parseBaseline(source: string, file: string): BaselineEntry[] {
  const conflict = CONFLICT_MARK.exec(source);
  if (conflict) {
    const line = source.slice(0, conflict.index).split('\n').length;
    throw new InputError({ file, line, message: 'the baseline has a merge conflict; resolve it, or write it again' });
  }
  const { documents, problems } = parseDocuments(source, file, CORE_YAML);
  if (problems.length > 0) throw new InputError(problems);
  const [document, second] = documents;
  if (document === undefined) throw new InputError({ file, message: 'is empty; --write-baseline writes a baseline' });
  const { value, placeOf } = document;
  if (valueAt(value, ['format']) !== FORMAT) {
    const message = `not a baseline, which has "format": "${FORMAT}"; --write-baseline writes one`;
    throw new InputError({ ...placeOf(['format']), message });
  }
  refuseNewer(document);
  if (second) throw new InputError({ ...second.placeOf([]), message: 'a second document starts here; keep one' });
  const parsed = fileSchema.safeParse(value);
  if (parsed.success) return parsed.data.findings;
  throw new InputError(
    parsed.error.issues.slice(0, MAX_PROBLEMS).map((issue) => {
      const isUnknown = issue.code === 'unrecognized_keys';
      const path = [
        ...issue.path.filter((step) => typeof step !== 'symbol'),
        ...(isUnknown ? [issue.keys[0] ?? ''] : []),
      ];
      return { ...placeOf(path), message: `${formatPath(path)}: ${isUnknown ? 'unknown key' : issue.message}` };
    }),
  );
}

export async function readBaseline(file: string): Promise<BaselineEntry[]> {
  return parseBaseline(await readTextFile(file), file);
}

/** `check --write-baseline a.yaml b.yaml` must not cost a manifest. A baseline that is broken may be replaced. */
export async function refuseToOverwrite(file: string): Promise<void> {
  if (file === '-') throw new InputError('--write-baseline needs a file, since standard output holds the report');
  const stats = await stat(file).catch(() => undefined);
  if (stats === undefined) return;
  if (!stats.isFile()) throw new InputError({ file, message: 'is not a regular file, which --write-baseline needs' });
  const source = await readTextFile(file);
  if (source.trim() !== '' && !FORMAT_LINE.test(source)) {
    throw new InputError({ file, message: 'is not a baseline, so it is not overwritten; name another file' });
  }
  parseDocuments(source, file, CORE_YAML).documents.forEach(refuseNewer);
}

/** The old file stays whole until the new one is, and a link to it stays a link. */
async function replaceFile(file: string, content: string): Promise<void> {
  const target = await realpath(file).catch(() => file);
  if ((await readFile(target, 'utf8').catch(() => undefined)) === content) return;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    await writeFile(draft, content, { flush: true });
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    const cause = valueAt(error, ['code']) === 'ENOENT' ? 'its folder does not exist' : asError(error).message;
    throw new InputError({ file, message: `cannot be written: ${cause}` });
  }
}

/** Accepts every finding of the report. A run that could not judge everything writes nothing. */
export async function writeBaseline(report: Report, file: string): Promise<Report> {
  if (report.errors.length > 0) {
    return { ...report, errors: [...report.errors, { file, message: 'was not written, as the run is incomplete' }] };
  }
  const entries = entriesFor(report.findings);
  await replaceFile(file, formatBaseline(entries));
  return { ...applyBaseline(report, entries, file), notes: [...(report.notes ?? []), `Wrote the baseline ${file}.`] };
}
