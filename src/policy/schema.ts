import * as z from 'zod';
import type { JsonObject } from '../base/decode.ts';
import type { Path } from '../base/path.ts';
import { RULES } from '../rules/index.ts';
import { namespacesOption, resourceQuantities, selectorOption } from '../rules/options.ts';
import { MODES, type Rule } from '../rules/rule.ts';
import { mergeLayers } from './layers.ts';

const KUBERNETES_CONTROLLERS = [
  'clusterrole-aggregation',
  'deployment',
  'replicaset',
  'replication',
  'statefulset',
  'daemon-set',
  'job',
  'cronjob',
]
  .map((name) => `${name}-controller`)
  .concat('horizontal-pod-autoscaler', 'generic-garbage-collector')
  .map((account) => `system:serviceaccount:kube-system:${account}`);

export const DEFAULT_CONTROLLERS = [
  ...KUBERNETES_CONTROLLERS,
  'system:kube-controller-manager',
  // It writes Kubernetes' own roles as it starts, and does not come up if one is refused.
  'system:apiserver',
  'system:serviceaccount:keda:keda-operator',
];

// Helm reads a bare `off` as false.
const mode = z.union([z.enum(MODES), z.literal(false)]).transform((value) => value || 'off');

/** A layer holds only what it changes, so the defaults are described here but not filled in. */
function layerOf({ options, summary, defaultMode }: Rule): z.ZodType<JsonObject | undefined> {
  const fields = Object.entries<z.ZodType>(options.shape).map(([name, option]): [string, z.ZodType] => {
    const bare = option instanceof z.ZodDefault ? z.optional(option.unwrap()) : option;
    return [name, bare.meta({ description: option.description })];
  });
  const modeField = mode.optional().describe(`The default is ${defaultMode}.`);
  return z
    .strictObject({ mode: modeField, ...Object.fromEntries(fields) })
    .optional()
    .describe(summary);
}

const rules = z.strictObject(Object.fromEntries(RULES.map((rule) => [rule.id, layerOf(rule)])));
const names = z
  .array(z.string().min(1, { error: 'is empty' }))
  .min(1, { error: 'is empty, so it would match nothing' });

const placeMatchers = {
  namespaces: namespacesOption.min(1, { error: 'is empty, so it would match nothing' }).optional(),
  namespaceSelector: selectorOption.optional().describe('Matches the labels of the Namespace.'),
  selector: selectorOption.optional().describe('Matches the labels of the object and of its Pod template.'),
};

const objectMatchers = {
  kinds: names.optional().describe('Kinds, such as Deployment.'),
  names: names.optional().describe('Names; * stands for any run of characters.'),
  users: names.optional().describe('Usernames that send the request; * stands for any run of characters.'),
  groups: names.optional().describe('Groups of the user that sends the request.'),
};

function needsOneOf(matchers: object): [(entry: JsonObject) => boolean, { error: string }] {
  const keys = Object.keys(matchers);
  return [
    (entry) => keys.some((key) => entry[key] !== undefined),
    { error: `says nothing of what it applies to; give at least one of ${keys.join(', ')}` },
  ];
}

/** The same for Helm and editors, which see only the JSON schema and none of the refinements. */
function requiresOneOf(matchers: object): JsonObject {
  return { allOf: [{ anyOf: Object.keys(matchers).map((key) => ({ required: [key] })) }] };
}

const override = z
  .strictObject({ ...placeMatchers, rules })
  .refine(...needsOneOf(placeMatchers))
  .meta(requiresOneOf(placeMatchers));

const exception = z
  .strictObject({
    rules: z.array(z.enum(RULES.map(({ id }) => id))).min(1, { error: 'is empty; name the rules to waive' }),
    ...placeMatchers,
    ...objectMatchers,
    reason: z.string().regex(/\S/, { error: 'is empty; say why, for the audit log' }),
    expires: z
      .union([z.iso.date(), z.iso.datetime({ offset: true })], {
        error: 'expected a date such as 2027-03-01, or a time such as 2027-03-01T12:00:00Z',
      })
      .optional()
      .describe('When it stops applying. A date means 00:00 UTC of that day.'),
  })
  .refine(...needsOneOf({ ...placeMatchers, ...objectMatchers }))
  .refine(({ selector, namespaces }) => selector === undefined || namespaces !== undefined, {
    path: ['selector'],
    error: 'needs namespaces beside it, since anyone can choose their own labels',
  })
  .meta({ ...requiresOneOf({ ...placeMatchers, ...objectMatchers }), dependencies: { selector: ['namespaces'] } });

const injectedContainer = z.strictObject({
  name: z.string().min(1, { error: 'is empty' }),
  resources: z
    .strictObject({ requests: resourceQuantities().optional(), limits: resourceQuantities().optional() })
    .optional(),
});

const injector = z
  .strictObject({
    ...placeMatchers,
    containers: z.array(injectedContainer).optional(),
    initContainers: z
      .array(
        injectedContainer.extend({ restartPolicy: z.literal('Always').optional().describe('Makes it a sidecar.') }),
      )
      .optional(),
  })
  .refine(({ containers, initContainers }) => (containers ?? initContainers) !== undefined, {
    error: 'adds nothing; give containers or initContainers',
  })
  .meta(requiresOneOf({ containers: true, initContainers: true }));

type Layers = z.output<typeof rules>;

function reportContradictions(layers: readonly Layers[], path: Path, context: z.RefinementCtx): void {
  for (const rule of RULES.filter(({ id }) => layers.at(-1)?.[id] !== undefined)) {
    for (const found of rule.contradictions?.(mergeLayers(layers.map((layer) => layer[rule.id]))) ?? []) {
      context.addIssue({ code: 'custom', path: [...path, rule.id, ...found.path], message: found.message });
    }
  }
}

export const policySchema = z
  .strictObject({
    apiVersion: z.literal('plimsoll.dev/v1').optional(),
    kind: z.literal('Policy').optional(),
    maxMode: mode.default('enforce').describe('Caps every rule. With warn or audit nothing is changed or refused.'),
    denyControllerPods: z
      .boolean()
      .default(false)
      .describe("Extends the policy's denials to the Pods that controllers create."),
    warnOfAbsentObjects: z
      .boolean()
      .optional()
      .describe('Warns at once of every object that is not there, though the same apply may still bring it.'),
    controllers: z
      .array(z.string())
      .default(DEFAULT_CONTROLLERS)
      .describe('The usernames of controllers, whose requests are not denied. It replaces the default list.'),
    extraControllers: z.array(z.string()).default([]).describe('Usernames to add to controllers.'),
    rules: rules.default({}),
    overrides: z.array(override).default([]).describe('Other settings for some objects, applied in order.'),
    exceptions: z.array(exception).default([]).describe('Rules that are waived for some objects.'),
    injectedContainers: z
      .array(injector)
      .optional()
      .describe('Containers that other webhooks add to Pods, for where neither a dry run nor a stored Pod shows them.'),
  })
  .superRefine((policy, context) => {
    reportContradictions([policy.rules], ['rules'], context);
    policy.overrides.forEach((one, index) => {
      reportContradictions([policy.rules, one.rules], ['overrides', index, 'rules'], context);
    });
  });

export type PolicyDocument = z.output<typeof policySchema>;
export type Exception = PolicyDocument['exceptions'][number];
export type Matchers = Omit<Exception, 'rules' | 'reason' | 'expires'>;
