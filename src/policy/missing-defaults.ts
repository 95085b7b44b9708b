import { isDeepStrictEqual } from 'node:util';
import { fitsAnyGlob } from '../base/glob.ts';
import { amountOf, type ResourceList } from '../kube/core/resources.ts';
import { QOS_RESOURCES } from '../kube/pod/qos.ts';
import { limitRange } from '../rules/resources/limit-range.ts';
import { qosClass } from '../rules/resources/qos-class.ts';
import { resourceDefaults } from '../rules/resources/resource-defaults.ts';
import type { Mode, Rule } from '../rules/rule.ts';
import type { Exception, Matchers, PolicyDocument } from './schema.ts';

type Layer = PolicyDocument['rules'];
type Settings = readonly { readonly rule: Rule; readonly mode: Mode; readonly options: unknown }[];
type Settle = (layers: readonly Layer[]) => Settings;

const CONCERNED = [resourceDefaults.id, qosClass.id, limitRange.id];

/** Whether `outer` is certain to match all that `inner` does. */
function includes(outer: Matchers, inner: Matchers): boolean {
  const lists = (['namespaces', 'kinds', 'names', 'users', 'groups'] as const).every((key) => {
    const patterns = outer[key];
    return patterns === undefined || (inner[key]?.every((name) => fitsAnyGlob(patterns, name)) ?? false);
  });
  const selectors = (['namespaceSelector', 'selector'] as const).every(
    (key) => outer[key] === undefined || isDeepStrictEqual(outer[key], inner[key]),
  );
  return lists && selectors;
}

function sizes(resource: string, ...lists: (ResourceList | undefined)[]): boolean {
  return lists.some((list) => (amountOf(list, resource) ?? 0n) > 0n);
}

/** Whether a Pod that states no resources gets none from the policy, and is denied for that. */
function deniesBarePods(settings: Settings, waived: readonly string[]): boolean {
  const optionsOf = <O>({ id }: Pick<Rule<O>, 'id' | 'options'>, mustAct = true): O | undefined =>
    settings.find(({ rule, mode }) => rule.id === id && (!mustAct || (mode === 'enforce' && !waived.includes(id))))
      ?.options as O | undefined;
  const [qos, defaults, bounds] = [optionsOf(qosClass), optionsOf(resourceDefaults), optionsOf(limitRange)];
  if (qos === undefined || qos.minimum === 'BestEffort') return false;
  if (QOS_RESOURCES.some((one) => sizes(one, defaults?.requests, defaults?.limits))) return false;
  if (qos.minimum === 'Burstable') return !QOS_RESOURCES.some((one) => sizes(one, bounds?.min, bounds?.max));
  // Promotion takes its sizes from resource-defaults even where that rule itself patches nothing.
  const promoted = qos.promote ? optionsOf(resourceDefaults, false) : undefined;
  return !QOS_RESOURCES.every((one) => sizes(one, promoted?.requests, promoted?.limits, bounds?.max));
}

function warning(place: string, cause: string, remedy: string): string {
  return (
    `in the policy, ${place} ${cause}, so qos-class will deny Pods that get no requests from their author or a ` +
    `LimitRange; ${remedy}`
  );
}

/** The places where the policy takes away the defaults that `qos-class` counts on. */
export function missingDefaultsWarnings(document: PolicyDocument, settle: Settle, now: Date): string[] {
  const { rules, overrides } = document;
  const inForce = ({ expires }: Exception): boolean => expires === undefined || now.getTime() < Date.parse(expires);
  const exceptions = document.exceptions.filter(inForce);
  const waivedFor = (scope: Matchers): string[] =>
    exceptions.filter((one) => includes(one, scope)).flatMap((one) => one.rules);
  const settingsFor = (scope: Matchers): Settings =>
    settle([rules, ...overrides.filter((one) => includes(one, scope)).map((one) => one.rules)]);
  const isConcerned = (layer: Layer): boolean => CONCERNED.some((id) => layer[id] !== undefined);
  const withoutDefaults = (place: string): string =>
    warning(
      place,
      'leaves resource-defaults filling in no cpu or memory',
      'enforce resource-defaults there, or set qos-class to minimum: BestEffort',
    );

  const warnings: string[] = [];
  const isGeneral = isConcerned(rules) && deniesBarePods(settingsFor({}), waivedFor({}));
  if (isGeneral) warnings.push(withoutDefaults('"rules"'));
  overrides.forEach((override, index) => {
    if (isGeneral || !isConcerned(override.rules)) return;
    const waived = waivedFor(override).filter((id) => id !== resourceDefaults.id);
    if (deniesBarePods(settingsFor(override), waived)) warnings.push(withoutDefaults(`overrides[${index}]`));
  });
  document.exceptions.forEach((exception, index) => {
    if (!exception.rules.includes(resourceDefaults.id) || !inForce(exception)) return;
    if (deniesBarePods(settingsFor(exception), waivedFor(exception)))
      warnings.push(warning(`exceptions[${index}]`, 'waives resource-defaults', 'add qos-class to its rules'));
  });
  return warnings;
}
