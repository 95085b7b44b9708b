import { InputError } from '../base/input-error.ts';
import { formatPath } from '../base/path.ts';
import { didYouMean } from '../base/suggest.ts';
import { parseManifests } from '../manifests/load.ts';
import { buildState } from '../manifests/state.ts';
import { parsePolicy } from '../policy-file/load.ts';
import { alternatives, toJsonSchema, type JsonSchema } from '../policy/json-schema.ts';
import type { ExampleFinding, OptionDescription, RuleDescription } from '../report/rules.ts';
import { RULES } from '../rules/index.ts';
import { judgeManifests } from './judge.ts';

type Rule = (typeof RULES)[number];

// Fixed, so that the reference does not change with the day it is generated.
const EXAMPLE_TIME = new Date('2026-01-01T00:00:00Z');

export function describeRules(): RuleDescription[] {
  return RULES.map(describe);
}

export function describeRule(id: string): RuleDescription {
  const rule = RULES.find((candidate) => candidate.id === id);
  if (rule) return describe(rule);
  const ids = RULES.map((known) => known.id);
  throw new InputError(`there is no rule "${id}"${didYouMean(id, ids)}; the rules are ${ids.join(', ')}`);
}

function describe(rule: Rule): RuleDescription {
  const { id, summary, why, defaultMode, needs } = rule;
  const example = { ...rule.example, findings: runExample(rule) };
  return { id, summary, why, defaultMode, needs, options: describeOptions(toJsonSchema(rule.options)), example };
}

/** The example goes through `check`, so what we show is what a user gets. */
function runExample({ id, example }: Rule): ExampleFinding[] {
  const namespace = 'default';
  const { findings, errors } = judgeManifests(parseManifests(example.manifest, `${id} example`), {
    policy: parsePolicy(example.policy ?? '', `${id} example policy`),
    state: buildState(parseManifests(example.state ?? '', `${id} example state`), namespace),
    now: EXAMPLE_TIME,
    namespace,
  });
  if (errors.length > 0) throw new InputError(errors);
  return findings
    .filter(({ rule }) => rule === id)
    .map(({ rule, action, path, message, remedy }) => ({ rule, action, path: formatPath(path), message, remedy }));
}

function describeOptions({ properties = {} }: JsonSchema): OptionDescription[] {
  return Object.entries(properties).flatMap(([name, option]) =>
    typeof option === 'boolean'
      ? []
      : [{ name, type: describeType(option), default: option.default, description: option.description ?? '' }],
  );
}

function describeType(schema: unknown): string {
  return [...new Set(alternatives(schema).map(describeAlternative))].join(' | ') || 'any';
}

function describeAlternative(schema: JsonSchema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.join(' | ');
  if (schema.type === 'array') return `list of ${describeType(schema.items)}`;
  if (schema.properties) return `{${Object.keys(schema.properties).join(', ')}}`;
  return schema.type === 'object' ? 'mapping' : [schema.type ?? 'any'].flat().join(' | ');
}
