import { expect, test } from 'vitest';
import { formatBaseline } from '../../src/check/baseline-file.ts';
import { entriesFor } from '../../src/check/baseline.ts';
import { judgeManifests } from '../../src/check/judge.ts';
import type { Policy } from '../../src/policy/policy.ts';
import { RULES } from '../../src/rules/index.ts';
import { casesOf, NAMESPACE, NOW, policyOf, stateOf, type Case } from '../rules/cases.ts';

/** Lists whose order has a meaning, so that another order is another object. */
const ORDERED = new Set(['initContainers', 'command', 'args']);

function reversed(value: any, key = ''): any {
  if (Array.isArray(value)) return (ORDERED.has(key) ? value : value.toReversed()).map((item) => reversed(item));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .toReversed()
      .map(([name, field]) => [name, reversed(field, name)]),
  );
}

/** A second item with the same faults shows the rules that point at whichever comes first. */
function withTwins(value: any): any {
  if (typeof value !== 'object' || value === null) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, withTwins(one)]));
  return value.map(withTwins).flatMap((item) => {
    const key = ['name', 'host', 'path', 'key'].find((one) => typeof item?.[one] === 'string');
    if (item?.metadata?.name) return [item, { ...item, metadata: { name: `${item.metadata.name}2` } }];
    return key === undefined ? [item] : [item, { ...item, [key]: `${item[key]}2` }];
  });
}

function baselineOf(object: any, policy: Policy, { state, kubernetesMinor }: Case) {
  const manifests = [{ object, file: 'a', placeOf: () => ({ file: 'a' }) }];
  const { findings } = judgeManifests(
    { manifests, problems: [], files: 1, ignoredFiles: 0 },
    { state: stateOf(state, kubernetesMinor), policy, now: NOW, namespace: NAMESPACE },
  );
  return formatBaseline(entriesFor(findings));
}

test.each(RULES.map(({ id }) => id))('the cases of %s give one baseline in either order of their lists', (id) => {
  for (const one of casesOf(id).filter(({ findings }) => findings.length > 0)) {
    const [object, policy] = [withTwins(one.object), policyOf(one.policy)];
    expect.soft(baselineOf(reversed(object), policy, one), one.name).toBe(baselineOf(object, policy, one));
  }
});
