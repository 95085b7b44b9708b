import {
  EMPTY_LIST,
  EMPTY_MAP,
  listOf,
  own,
  shape,
  text,
  textList,
  textMap,
  type Decoder,
  type StringMap,
} from '../../base/decode.ts';
import { indexBy } from '../../base/list-index.ts';
import { countSteps } from '../../base/steps.ts';

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[] | undefined;
}

export interface LabelSelector {
  readonly matchLabels?: StringMap | undefined;
  readonly matchExpressions?: readonly Requirement[] | undefined;
}

export const requirements: Decoder<readonly Requirement[]> = listOf(
  shape<Requirement>({ key: text, operator: text, values: textList }),
);

export const labelSelector: Decoder<LabelSelector> = shape<LabelSelector>({
  matchLabels: textMap,
  matchExpressions: requirements,
});

const INTEGER = /^[+-]?\d{1,19}$/;

function compareIntegers(operator: 'Gt' | 'Lt', value: string | undefined, operand: string | undefined): boolean {
  if (value === undefined || operand === undefined || !INTEGER.test(value) || !INTEGER.test(operand)) return false;
  return operator === 'Gt' ? BigInt(value) > BigInt(operand) : BigInt(value) < BigInt(operand);
}

/** Whether a label's value (undefined when the label is absent) meets a requirement. Unknown operators match nothing. */
export function meets({ operator, values = [] }: Omit<Requirement, 'key'>, value: string | undefined): boolean {
  countSteps(1 + values.length);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
    case 'Lt':
      return compareIntegers(operator, value, values[0]);
    default:
      return false;
  }
}

export function hasLabels(labels: StringMap, wanted: StringMap = EMPTY_MAP): boolean {
  const keys = Object.keys(wanted);
  countSteps(keys.length);
  return keys.every((key) => own(labels, key) === wanted[key]);
}

type ValueTest = (value: string | undefined) => boolean;

/** All the requirements on one label as one test, whose cost does not grow with their values. */
function valueTestOf(onOneKey: readonly Requirement[]): ValueTest {
  const byOperator = indexBy(onOneKey, ({ operator }) => [operator]);
  const barred = new Set(byOperator.get('NotIn')?.flatMap(({ values = [] }) => values));
  let allowed: ReadonlySet<string> | undefined;
  for (const { values = [] } of byOperator.get('In') ?? []) {
    allowed = new Set(values.filter((value) => allowed?.has(value) ?? true));
  }
  const others = [...byOperator].flatMap(([operator, alike]) => {
    if (operator === 'In' || operator === 'NotIn') return [];
    return operator === 'Exists' || operator === 'DoesNotExist' ? alike.slice(0, 1) : alike;
  });
  return (value) =>
    (value === undefined ? allowed === undefined : !barred.has(value) && (allowed?.has(value) ?? true)) &&
    others.every((requirement) => meets(requirement, value));
}

type Matcher = (labels: StringMap) => boolean;

/** Up to here, going through expressions or their values is cheaper than indexing them. */
const FEW = 8;

/** Its cost grows with the labels that it tests, however many the expressions are. */
function indexedMatcher(expressions: readonly Requirement[]): Matcher {
  const byKey = indexBy(expressions, ({ key }) => [key]);
  const tests = new Map([...byKey].map(([key, onOneKey]) => [key, valueTestOf(onOneKey)]));
  const required = [...tests].filter(([, test]) => !test(undefined)).map(([key]) => key);
  return (labels) =>
    required.every((key) => own(labels, key) !== undefined) &&
    Object.keys(labels).every((key) => {
      const value = own(labels, key);
      return tests.get(key)?.(value) ?? true;
    });
}

/** One selector is held against many sets of labels, and going through a long one is slow each time. */
const longMatchers = new WeakMap<LabelSelector, Matcher>();

function matcherOf(selector: LabelSelector): Matcher {
  const known = longMatchers.get(selector);
  if (known !== undefined) return known;
  const { matchLabels = EMPTY_MAP, matchExpressions = EMPTY_LIST } = selector;
  const keys = Object.keys(matchLabels);
  const isShort = matchExpressions.length <= FEW && matchExpressions.every(({ values = [] }) => values.length <= FEW);
  const meetsAll: Matcher = isShort
    ? (labels): boolean => matchExpressions.every((requirement) => meets(requirement, own(labels, requirement.key)))
    : indexedMatcher(matchExpressions);
  const matcher: Matcher = (labels) => keys.every((key) => own(labels, key) === matchLabels[key]) && meetsAll(labels);
  // One kept for every selector of a cluster would take more room than the selectors.
  if (!isShort || keys.length > FEW) longMatchers.set(selector, matcher);
  return matcher;
}

/** An empty selector matches everything, and an absent one nothing. */
export function selects(selector: LabelSelector | undefined, labels: StringMap): boolean {
  countSteps();
  return selector !== undefined && matcherOf(selector)(labels);
}

function formatRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}

/** As `kubectl get -l` takes it. Empty for a selector that matches everything. */
export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  return [
    ...Object.entries(matchLabels).map((pair) => pair.join('=')),
    ...matchExpressions.map(formatRequirement),
  ].join(',');
}
