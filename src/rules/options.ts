import * as z from 'zod';
import { parseQuantity } from '../kube/core/quantity.ts';
import type { ResourceList } from '../kube/core/resources.ts';

/** In a map of options, takes away the value that a default or an earlier layer gave to the key. */
export const NONE = 'none';

/** The resources that a Pod may be given without its owner asking. */
export const FILLABLE_RESOURCES: readonly string[] = ['cpu', 'memory', 'ephemeral-storage'];

const RESOURCE_NAME = /^(?:cpu|memory|ephemeral-storage|hugepages-\w+|[a-z0-9.-]+\/[\w.-]+)$/;

/** For Helm and editors, which see only the JSON schema and none of the refinements. */
const QUANTITY_PATTERN = String.raw`^(${NONE}|\s*\+?(\d+\.?\d*|\.\d+)([KMGTPE]i|[eE][+-]?\d+|[numkMGTPE])?\s*)$`;

export function quantityOption(): z.ZodType<string, string | number> {
  return z
    .union([z.string().meta({ pattern: QUANTITY_PATTERN }), z.number().meta({ minimum: 0 })])
    .refine((value) => value === NONE || (/\d/.test(String(value)) && (parseQuantity(String(value)) ?? -1n) >= 0n), {
      error: ({ input }) => `expected a quantity such as 500m, 2 or 256Mi, or none, but found ${JSON.stringify(input)}`,
      // Otherwise the checks across options would run on, and meet a value that is no quantity.
      abort: true,
    })
    .transform(String);
}

/** Quantities of cpu, memory and ephemeral-storage. */
export function fillableQuantities(): z.ZodType<ResourceList> {
  return z
    .strictObject(Object.fromEntries(FILLABLE_RESOURCES.map((resource) => [resource, quantityOption().optional()])))
    .transform((list) => list as ResourceList);
}

/** Quantities of any resource that a container can ask for. */
export function resourceQuantities(): z.ZodType<ResourceList> {
  const error = 'expected cpu, memory, ephemeral-storage, hugepages-<size> or a name such as nvidia.com/gpu';
  return z.record(z.string().regex(RESOURCE_NAME, { error }), quantityOption());
}

const selectorRequirement = z
  .strictObject({
    key: z.string().min(1),
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
    values: z.array(z.string()).optional(),
  })
  .refine(({ operator, values = [] }) => operator.endsWith('In') === values.length > 0, {
    error: 'the operators In and NotIn need values, and Exists and DoesNotExist take none',
  })
  .meta({
    allOf: [
      {
        anyOf: [
          { properties: { operator: { enum: ['In', 'NotIn'] }, values: { minItems: 1 } }, required: ['values'] },
          { properties: { operator: { enum: ['Exists', 'DoesNotExist'] }, values: { maxItems: 0 } } },
        ],
      },
    ],
  });

export const selectorOption = z.strictObject({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: z.array(selectorRequirement).optional(),
});

export const namespacesOption = z
  .array(z.string().regex(/^[a-z0-9*?-]+$/, { error: 'expected the name of a namespace, or a pattern such as prod-*' }))
  .describe('Names of namespaces; * stands for any run of characters and ? for one.');
