import { readdirSync, readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { asReapplied } from '../../src/manifests/reapply.ts';
import { evaluate } from '../../src/engine/evaluate.ts';
import type { Stage } from '../../src/engine/evaluation.ts';
import { defaultChoices } from '../../src/kube/admission/limit-range.ts';
import { identify } from '../../src/kube/core/identity.ts';
import { SIDE_NOUN, SIDES } from '../../src/kube/core/resources.ts';
import { dropsPodLevelResources } from '../../src/kube/core/version.ts';
import { containersOf, pod } from '../../src/kube/pod/pod.ts';
import { RULES } from '../../src/rules/index.ts';
import { admitNatively, afterWebhooks, classesOf } from '../../src/simulate/pod/native-admission.ts';
import { PodPrediction } from '../../src/simulate/pod/prediction.ts';
import { KIND_NAMES, KINDS, type KindName } from '../../src/snapshot/kinds.ts';
import type { Snapshot } from '../../src/snapshot/snapshot.ts';
import type { Store } from '../../src/snapshot/store.ts';
import { ClusterView } from '../../src/snapshot/view.ts';
import { decide } from '../../src/webhook/decision.ts';
import type { RbacRule } from '../support/test-cluster.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { casesOf, check, linesOf, NAMESPACE, NOW, policyOf, stateOf, type Case } from './cases.ts';
import { watchLookups } from './lookups.ts';

/** Decoding drops the fields that no record keeps, which the API server would pass on. */
function laidOver(raw: any, decoded: any): any {
  if (typeof decoded !== 'object' || typeof raw !== 'object' || raw === null) return decoded;
  if (Array.isArray(decoded)) return decoded.map((item, index) => laidOver(raw[index], item));
  return {
    ...raw,
    ...Object.fromEntries(Object.entries(decoded).map(([key, item]) => [key, laidOver(raw[key], item)])),
  };
}

/** The annotation in which the LimitRanger lists what it has filled in. */
function limitRangerNote(prediction: PodPrediction) {
  const parts = containersOf(prediction.pod.spec).flatMap(({ container, path, role }) =>
    SIDES.flatMap((side) => {
      const filled = Object.keys(container.resources[side]).filter(
        (resource) => prediction.sourceOf([...path, 'resources', side, resource]).step === 'LimitRange',
      );
      const where = `${role === 'container' ? '' : 'init '}container ${container.name}`;
      return filled.length === 0 ? [] : [`${filled.join(', ')} ${SIDE_NOUN[side]} for ${where}`];
    }),
  );
  return parts.length === 0
    ? undefined
    : { 'kubernetes.io/limit-ranger': `LimitRanger plugin set: ${parts.join('; ')}` };
}

/** A Pod as the API server passes it on. The cluster tests hold these defaults to the real server's. */
function received(object: any, snapshot: Snapshot, namespace: string) {
  const written = pod(object);
  const prediction = admitNatively(written, {
    limitRangeDefaults: defaultChoices(snapshot.list('LimitRange', namespace)).choices[0]!,
    kubernetesMinor: snapshot.kubernetesMinor,
    ...classesOf(written.spec, new ClusterView(snapshot)),
  });
  const note = limitRangerNote(prediction);
  const metadata = note
    ? { ...object.metadata, annotations: { ...object.metadata.annotations, ...note } }
    : object.metadata;
  const wire = JSON.stringify(
    { ...object, metadata, spec: laidOver(object.spec, prediction.pod.spec) },
    (_key, value) => (value?.length === 0 && value !== '' ? undefined : value),
  );
  return JSON.parse(wire);
}

/** A Pod as it goes on to the validating webhooks. */
function stored(object: any, kubernetesMinor: number | undefined) {
  if (object.kind !== 'Pod' || object.spec.resources === undefined) return object;
  const { resources } = afterWebhooks(PodPrediction.of(pod(object)), kubernetesMinor).pod.spec;
  return {
    ...object,
    spec: { ...object.spec, resources: dropsPodLevelResources(kubernetesMinor) ? undefined : resources },
  };
}

async function throughWebhook({ object: manifest, state, policy, kubernetesMinor }: Case) {
  const files = stateOf(state, kubernetesMinor);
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
    const atOnce = policyOf({ ...policy, warnOfAbsentObjects: true });
    return (await decide(call, { snapshot: files.snapshot, policy: atOnce, fresh: undefined })).evaluation;
  };
  const applied = oldObject ? asReapplied({ group, kind }, manifest, oldObject) : manifest;
  const sent = kind === 'Pod' ? received(applied, files.snapshot, namespace) : applied;
  const mutated = await send('mutate', sent);
  const patched = verifyPatch(sent, mutated.patch);
  const findings = [...mutated.findings, ...(await send('validate', stored(patched, kubernetesMinor))).findings];
  return { findings, sent, patched, secondPatch: (await send('mutate', patched)).patch };
}

function withoutState({ object, state, policy, kubernetesMinor }: Case, stage: Stage) {
  const files = stateOf(state, kubernetesMinor);
  for (const kind of KIND_NAMES) (files.snapshot as Store).setCoverage(kind, 'stale');
  const evaluationRequest = {
    stage,
    ...identify(object, NAMESPACE),
    object,
    oldObject: files.versionOf(object, NAMESPACE),
  };
  return evaluate(evaluationRequest, { snapshot: files.snapshot, policy: policyOf(policy), now: NOW });
}

/** The parts of `actual` that `expected` speaks of. An empty `expected` speaks of all, and so asks for nothing there. */
function partsLike(actual: any, expected: any): any {
  if (typeof expected !== 'object') return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => partsLike(item, expected[index]));
  if (Object.keys(expected).length === 0) return actual ?? expected;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, partsLike(actual?.[key], expected[key])]));
}

function withRuleOff(one: Case, id: string): Case {
  const rules = { ...one.policy.rules, [id]: { ...one.policy.rules[id], mode: 'off' } };
  return { ...one, policy: { ...one.policy, rules } };
}

test('the index, the source files and the case files name the same rules', () => {
  const ids = RULES.map(({ id }) => id).toSorted();
  const namesIn = (folder: string, extension: string) =>
    readdirSync(new URL(folder, import.meta.url), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith(extension))
      .map((file) => file.split('/').at(-1)!.slice(0, -extension.length));
  expect(namesIn('.', '.yaml').toSorted()).toEqual(ids);
  expect(namesIn('../../src/rules/', '.ts')).toEqual(expect.arrayContaining(ids));
});

describe('the kinds that are looked up in all the cases', () => {
  async function lookupsInCases() {
    const lookups = watchLookups();
    for (const one of RULES.flatMap(({ id }) => casesOf(id))) {
      check([one.object], one);
      await throughWebhook(one);
    }
    return lookups;
  }

  test('are among the needs of the rule that asks', async () => {
    const lookups = await lookupsInCases();
    const undeclared = RULES.flatMap(({ id, needs }) =>
      [...lookups.get(id)!].filter((kind) => !needs.includes(kind)).map((kind) => `${id} looks up ${kind}`),
    );
    expect(undeclared).toEqual([]);
    expect(lookups.get('quota-fit')).toContain('ResourceQuota');
  });

  test("can be read with the chart's permissions", async () => {
    const file = new URL('../../charts/plimsoll/generated/reads.yaml', import.meta.url);
    const { always, optIn } = load(readFileSync(file, 'utf8')) as Record<'always' | 'optIn', RbacRule[]>;
    const isGranted = (kind: KindName) =>
      (KINDS[kind].optIn ? optIn : always).some(
        ({ apiGroups, resources, verbs }) =>
          apiGroups.includes(KINDS[kind].group) &&
          resources.includes(KINDS[kind].resource) &&
          ['get', 'list', 'watch'].every((verb) => verbs.includes(verb)),
      );
    const lookedUp = [...(await lookupsInCases()).values()].flatMap((some) => [...some]);
    const kinds = new Set([...lookedUp, ...RULES.flatMap(({ needs }) => needs)]);
    // Only the commands read a kind that is listed once, and they have their user's permissions.
    expect([...kinds].filter((kind) => !KINDS[kind].listedOnce && !isGranted(kind))).toEqual([]);
    expect(lookedUp).toContain('Namespace');
  });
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

    const { findings, sent, patched, secondPatch } = await throughWebhook(one);
    const isOffline = ['checkManifest', 'inspectRunning', 'inspectNamespace'].some((hook) => hook in rule);
    const unhedged = linesOf(findings, id).map((line) => line.replace(/, unless [^,]+ comes later$/, ''));
    expect(unhedged.toSorted()).toEqual(isOffline ? [] : one.findings.toSorted());
    expect(secondPatch).toEqual([]);

    const isPod = one.object.kind === 'Pod';
    const isPatched = isPod && one.findings.some((line) => line.startsWith('patch'));
    expect(one.patched !== undefined, 'a case has `patched` exactly if the rule patches its Pod').toBe(isPatched);
    const withoutRule = isPod ? (await throughWebhook(withRuleOff(one, id))).patched : sent;
    if (isPatched) {
      expect(partsLike(patched, one.patched)).toEqual(one.patched);
      expect(partsLike(withoutRule, one.patched), '`patched` holds without the rule').not.toEqual(one.patched);
    } else expect(patched).toEqual(withoutRule);
  });

  if (rule.needs.length === 0) {
    test('needs no state, so on stale state it finds the same', () => {
      for (const one of cases) {
        const { findings, skipped, errors } = withoutState(one, 'manifest');
        // An update may be a rollback, for all that stale state tells, and those are not denied.
        const isUpdate = stateOf(one.state).versionOf(one.object, NAMESPACE) !== undefined;
        const lines = linesOf(findings, id).map((line) =>
          isUpdate ? line.replace(/^warn(.*) \(not certain, .*?\)/, 'deny$1') : line,
        );
        expect(lines, one.name).toEqual(one.findings);
        expect(
          [...skipped, ...errors].map(({ rule: other }) => other),
          one.name,
        ).not.toContain(id);
      }
    });
  } else {
    test('on stale state, denies only what needs none, and never passes in silence', () => {
      for (const one of cases.filter(({ findings }) => findings.length > 0)) {
        const { findings, skipped } = withoutState(one, 'manifest');
        const old = stateOf(one.state).versionOf(one.object, NAMESPACE);
        const stateless = linesOf(check([one.object], { ...one, state: old && [old] })[0]!.findings, id);
        const lines = linesOf(findings, id);
        expect(stateless, one.name).toEqual(expect.arrayContaining(lines.filter((line) => line.startsWith('deny'))));
        expect(lines.length > 0 || skipped.some(({ rule: skippedId }) => skippedId === id), one.name).toBe(true);
      }
    });
  }
});
