import { InputError } from '../../base/input-error.ts';
import type { LabelSelector, Requirement } from './selector.ts';

const KEY = String.raw`[A-Za-z0-9][-\w./]*`;
const VALUE = /^[-\w.]*$/;
const PRESENCE = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const COMPARISON = new RegExp(String.raw`^(${KEY})\s*(==?|!=|<|>)\s*(.*)$`);
const MEMBERSHIP = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\((.*)\)$`);
/** A comma outside brackets. */
const SEPARATOR = /,(?![^()]*\))/;

const OPERATORS: Readonly<Record<string, string>> = {
  '=': 'In',
  '==': 'In',
  in: 'In',
  '!=': 'NotIn',
  notin: 'NotIn',
  '>': 'Gt',
  '<': 'Lt',
};

function parseRequirement(written: string): Requirement {
  const [, negation, present] = PRESENCE.exec(written) ?? [];
  if (present !== undefined) return { key: present, operator: negation ? 'DoesNotExist' : 'Exists' };
  const [, key, sign = '', operands = ''] = COMPARISON.exec(written) ?? MEMBERSHIP.exec(written) ?? [];
  const [operator, values] = [OPERATORS[sign], operands.split(',').map((value) => value.trim())];
  if (key !== undefined && operator !== undefined && values.every((value) => VALUE.test(value)))
    return { key, operator, values };
  throw new InputError(
    `cannot read "${written}" in the selector; use key=value, key!=value, key in (a,b), key or !key`,
  );
}

/** Reads a selector as `kubectl get -l` takes it. An empty one is refused, since it is mostly an unset variable. */
export function parseSelector(written: string): LabelSelector {
  return { matchExpressions: written.split(SEPARATOR).map((part) => parseRequirement(part.trim())) };
}
