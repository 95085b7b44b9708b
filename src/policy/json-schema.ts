import * as z from 'zod';
import type { Path } from '../base/path.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a user may write, which is the input side of the schema. Draft 7 is the one that editors and Helm know. */
export function toJsonSchema(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
}

/** The schema itself, or each of its alternatives. */
export function alternatives(schema: unknown): JsonSchema[] {
  if (!isSchema(schema)) return [];
  const choices = schema.anyOf ?? schema.oneOf;
  return choices === undefined ? [schema] : choices.flatMap(alternatives);
}

/** The keys that the mapping at `path` may have. */
export function keysAt(root: JsonSchema, path: Path): string[] {
  let schemas = alternatives(root);
  for (const step of path) {
    schemas = schemas.flatMap((schema) =>
      alternatives(
        typeof step === 'number' ? schema.items : (schema.properties?.[step] ?? schema.additionalProperties),
      ),
    );
  }
  return [...new Set(schemas.flatMap((schema) => Object.keys(schema.properties ?? {})))];
}

function isSchema(value: unknown): value is JsonSchema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
