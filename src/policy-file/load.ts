import { isEmpty, isJsonObject } from '../base/decode.ts';
import { readTextFile } from '../base/files/read.ts';
import { InputError } from '../base/input-error.ts';
import { toJsonSchema } from '../policy/json-schema.ts';
import { compilePolicy, defaultPolicy, type Policy } from '../policy/policy.ts';
import { policySchema } from '../policy/schema.ts';
import { CORE_YAML, type Dialect } from '../yaml/dialects.ts';
import { parseDocuments, type YamlDocument } from '../yaml/documents.ts';
import { explain, EXPLAINABLE } from './explain.ts';

const WITH_EMPTY_KEYS: Dialect = { ...CORE_YAML, nullFields: 'keep' };

/** No file means the defaults. A bad one throws an `InputError` that lists everything wrong with it. */
export async function loadPolicy(file: string | undefined): Promise<Policy> {
  return file === undefined ? defaultPolicy() : parsePolicy(await readTextFile(file), file);
}

export function parsePolicy(text: string, file: string): Policy {
  const document = readDocument(text, file, CORE_YAML);
  if (document === undefined) return defaultPolicy();
  const result = policySchema.safeParse(document.value, EXPLAINABLE);
  // A key with no value counts as absent, but a misspelt one is still a mistake.
  const asWritten = policySchema.safeParse(readDocument(text, file, WITH_EMPTY_KEYS)?.value, EXPLAINABLE);
  const unknownKeys = asWritten.error?.issues.filter(({ code }) => code === 'unrecognized_keys') ?? [];
  if (result.success && unknownKeys.length === 0) return compilePolicy(result.data);

  const schema = toJsonSchema(policySchema);
  const complaints = [...unknownKeys, ...(result.error?.issues ?? [])].flatMap((issue) => explain(issue, schema));
  const problems = [...new Map(complaints.map(({ message, path }) => [message, path]))]
    .map(([message, path]) => ({ ...document.placeOf(path), message }))
    .sort((a, b) => a.line - b.line || a.column - b.column);
  throw new InputError(problems);
}

/** Whether a valid policy stops before its first setting, as a file cut short does. One in braces is whole. */
export function isBlankPolicy(text: string, file: string): boolean {
  const value = readDocument(text, file, WITH_EMPTY_KEYS)?.value;
  if (!isJsonObject(value)) return true;
  if (text.trimStart().startsWith('{')) return false;
  const settings = Object.entries(value).filter(([key]) => key !== 'apiVersion' && key !== 'kind');
  return !isEmpty(value) && settings.every(([, setting]) => isUnfinished(setting));
}

function isUnfinished(value: unknown): boolean {
  if (!isJsonObject(value)) return value === null;
  return !isEmpty(value) && Object.values(value).every(isUnfinished);
}

function readDocument(text: string, file: string, dialect: Dialect): YamlDocument | undefined {
  const { documents, problems } = parseDocuments(text, file, dialect);
  const [document, second] = documents;
  if (second)
    problems.push({ ...second.placeOf([]), message: 'a policy is one YAML document, but a second starts here' });
  if (problems.length > 0) throw new InputError(problems);
  return document;
}
