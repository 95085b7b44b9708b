import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import type { Stage } from '../../src/engine/evaluation.ts';
import { asReapplied } from '../../src/check/reapply.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { identify } from '../../src/kube/core/identity.ts';
import { defaultChoices } from '../../src/kube/admission/limit-range.ts';
import { withNativeDefaults } from '../../src/kube/admission/native-defaults.ts';
import { pod } from '../../src/kube/pod/pod.ts';
import { kindsNeeded, RULES } from '../../src/rules/index.ts';
import { KIND_NAMES } from '../../src/snapshot/kinds.ts';
import type { Snapshot } from '../../src/snapshot/snapshot.ts';
import type { Store } from '../../src/snapshot/store.ts';
import { decide } from '../../src/webhook/decision.ts';
import { casesOf, check, linesOf, NAMESPACE, NOW, policyOf, stateOf, type Case } from './cases.ts';

/** Decoding drops the fields that no record keeps, which the API server would pass on. */
function laidOver(raw: any, decoded: any): any {
  if (typeof decoded !== 'object' || typeof raw !== 'object' || raw === null) return decoded;
  if (Array.isArray(decoded)) return decoded.map((item, index) => laidOver(raw[index], item));
  return {
    ...raw,
    ...Object.fromEntries(Object.entries(decoded).map(([key, item]) => [key, laidOver(raw[key], item)])),
  };
}

/** A Pod as the API server passes it on. The cluster tests hold these defaults to the real server's. */
function received(object: any, snapshot: Snapshot, namespace: string) {
  const { spec } = pod(object);
  const classes = snapshot.list('PriorityClass', '');
  const completed = withNativeDefaults(spec, {
    limitRangeDefaults: defaultChoices(snapshot.list('LimitRange', namespace)).choices[0]!,
    runtimeClass: snapshot.get('RuntimeClass', '', spec.runtimeClassName ?? ''),
    priorityClass: classes.find((one) =>
      spec.priorityClassName ? one.name === spec.priorityClassName : one.globalDefault,
    ),
  });
  const wire = JSON.stringify({ ...object, spec: laidOver(object.spec, completed) }, (_key, value) =>
    value?.length === 0 && value !== '' ? undefined : value,
  );
  return JSON.parse(wire);
}

async function throughWebhook({ object: manifest, state, policy }: Case) {
  const files = stateOf(state);
  const { group, kind, namespace, name } = identify(manifest, NAMESPACE);
  const oldObject = files.versionOf(manifest, NAMESPACE);
  const send = async (stage: 'mutate' | 'validate', object: any) => {
    const operation = oldObject ? 'UPDATE' : 'CREATE';
    const requester = { username: 'developer', groups: [] };
    const review = {
      uid: 'u',
      operation,
      group,
      kind,
      namespace,
      name,
      requester,
      object: structuredClone(object),
      oldObject,
    };
    const call = { stage, review: { ...review, subresource: undefined, dryRun: false }, url: '/', arrivedAt: 0 };
    return (await decide(call, { snapshot: files.snapshot, policy: policyOf(policy), fresh: undefined })).evaluation;
  };
  const applied = oldObject ? asReapplied(kind, manifest, oldObject) : manifest;
  const sent = kind === 'Pod' ? received(applied, files.snapshot, namespace) : applied;
  const mutated = await send('mutate', sent);
  const patched = verifyPatch(sent, mutated.patch);
  const findings = [...mutated.findings, ...(await send('validate', patched)).findings];
  return { findings, patched, secondPatch: (await send('mutate', patched)).patch };
}

function withoutState({ object, state, policy }: Case, stage: Stage) {
  const files = stateOf(state);
  for (const kind of KIND_NAMES) (files.snapshot as Store).setCoverage(kind, 'stale');
  const submission = { stage, ...identify(object, NAMESPACE), object, oldObject: files.versionOf(object, NAMESPACE) };
  return evaluate(submission, { snapshot: files.snapshot, policy: policyOf(policy), now: NOW });
}

test('the index, the source files and the case files name the same rules', () => {
  const ids = RULES.map(({ id }) => id).toSorted();
  const namesIn = (folder: string, extension: string) =>
    readdirSync(new URL(folder, import.meta.url), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith(extension))
      .map((file) => file.split('/').at(-1)!.slice(0, -extension.length));
  expect(namesIn('.', '.yaml').toSorted()).toEqual(ids);
  expect(namesIn('../../src/rules/', '.ts')).toEqual(expect.arrayContaining(ids));
  expect(kindsNeeded()).toEqual(expect.arrayContaining(RULES.flatMap(({ needs }) => needs)));
});

describe.each(RULES.map((rule) => [rule.id, rule] as const))('%s', (id, rule) => {
  const cases = casesOf(id);

  test('has a passing and a failing case, describes its options and refuses others', () => {
    expect(new Set(cases.map(({ findings }) => findings.length > 0))).toEqual(new Set([true, false]));
    for (const option of Object.values<any>(rule.options.shape)) expect(option.description).toMatch(/\w/);
    expect(() => policyOf({ rules: { [id]: { unheardOf: 1 } } })).toThrow(/unheardOf: unknown key/);
  });

  test.each(cases.map((one) => [one.name, one] as const))('%s', async (_name, one) => {
    const [checked] = check([one.object], one);
    expect([checked!.malformed, checked!.errors]).toEqual([undefined, []]);
    expect(linesOf(checked!.findings, id)).toEqual(one.findings);

    const { findings, patched, secondPatch } = await throughWebhook(one);
    const isOffline = ['checkManifest', 'inspectRunning', 'inspectNamespace'].some((hook) => hook in rule);
    expect(linesOf(findings, id).toSorted()).toEqual(isOffline ? [] : one.findings.toSorted());
    expect(patched).toMatchObject(one.patched ?? {});
    expect(secondPatch).toEqual([]);
  });

  test('on stale state, denies only what needs none, and never passes in silence', () => {
    for (const one of cases.filter(({ findings, state }) => findings.length > 0 && state?.length)) {
      const { findings, skipped } = withoutState(one, 'manifest');
      const stateless = linesOf(check([one.object], { policy: one.policy })[0]!.findings, id);
      const lines = linesOf(findings, id);
      expect(stateless, one.name).toEqual(expect.arrayContaining(lines.filter((line) => line.startsWith('deny'))));
      expect(lines.length > 0 || skipped.some(({ rule: skippedId }) => skippedId === id), one.name).toBe(true);
    }
  });
});
