import { listOf, own, shape, text, textList, textMap, type Decoder, type StringMap } from '../../base/decode.ts';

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

export function hasLabels(labels: StringMap, wanted: StringMap | undefined): boolean {
  for (const key in wanted) if (own(labels, key) !== wanted[key]) return false;
  return true;
}

/** An empty selector matches everything, and an absent one nothing. */
export function selects(selector: LabelSelector | undefined, labels: StringMap): boolean {
  if (selector === undefined || !hasLabels(labels, selector.matchLabels)) return false;
  return selector.matchExpressions?.every((requirement) => meets(requirement, own(labels, requirement.key))) ?? true;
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
