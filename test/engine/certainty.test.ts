import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import { memoryLimit } from '../../src/rules/resources/memory-limit.ts';
import { resourceDefaults } from '../../src/rules/resources/resource-defaults.ts';
import type { Read } from '../../src/snapshot/snapshot.ts';
import type { Store } from '../../src/snapshot/store.ts';
import { confirm } from '../../src/webhook/confirm.ts';
import { stateOf } from '../rules/cases.ts';
import { account, container, deployment, limitRange, pod, roleBinding, sized } from '../support/objects.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { admit, GUARANTEED_ONLY, requestOf, verdict, type Request } from './admit.ts';

const TOKEN = 'service-account-token';
const LARGE = deployment(sized({ limits: { cpu: 2 } }));
const CAPS = limitRange({ max: { cpu: 1 } });

/** Judges on the request's state as the cache, and then on `live`. Without it, fresh reads fail. */
async function confirmed(object: any, request: Request, live?: any[]) {
  const [evaluationRequest, environment] = requestOf(object, request);
  const read = async ({ kind, namespace, name }: Read) => {
    if (live === undefined) throw new Error('no answer');
    return stateOf(live)
      .snapshot.list(kind, namespace)
      .filter((one) => name === undefined || one.name === name);
  };
  const means = { fresh: { read }, signal: new AbortController().signal };
  return (await confirm(evaluationRequest, evaluate(evaluationRequest, environment), environment, means)).evaluation;
}

describe('confirmation', () => {
  test('what passes, and a denial that needs no state, rest on nothing', () => {
    expect(admit(deployment(), { state: [CAPS] }).readsToConfirm).toEqual([]);
    expect(admit(pod(), { stage: 'mutate', state: [account('default')] }).readsToConfirm).toEqual([]);
    const denied = admit(pod(), { policy: GUARANTEED_ONLY });
    expect([verdict(denied, 'qos-class'), denied.readsToConfirm]).toEqual(['deny', []]);
  });

  test.each([
    ['stands if they agree', [CAPS], 'deny'],
    ['goes if they do not', [], 'none'],
    ['is a warning if they fail', undefined, 'warn'],
  ])('on fresh reads a denial %s', async (_name, live, expected) => {
    expect(verdict(await confirmed(LARGE, { state: [CAPS] }, live), 'limit-range')).toBe(expected);
  });

  test.each([
    ['is taken if it has no rights', [account('app')], true],
    ['stays if its binding is new', [account('app'), roleBinding('app')], false],
    ['stays if it has just opted in', [account('app', true)], false],
    ['stays if fresh reads fail', undefined, false],
  ])('the token of a named account %s', async (_name, live, isTaken) => {
    const request = { stage: 'mutate', policy: { rules: { [TOKEN]: { scope: 'unbound' } } }, state: [account('app')] };
    const { patch } = await confirmed(pod({ ...sized(), serviceAccountName: 'app' }), request as Request, live);
    expect(JSON.stringify(patch).includes('automount')).toBe(isTaken);
  });
});

test.each(['unsynced', 'stale', 'forbidden'] as const)(
  '%s state is skipped, and denies and takes nothing',
  (coverage) => {
    const snapshot = stateOf([CAPS, account('default')]).snapshot as Store;
    for (const kind of ['LimitRange', 'RoleBinding'] as const) snapshot.setCoverage(kind, coverage);
    const { findings, skipped } = admit(LARGE, { snapshot, policy: GUARANTEED_ONLY });
    expect(findings.filter(({ action }) => action === 'deny')).toEqual([]);
    expect(skipped.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['limit-range', TOKEN]));
    expect(verdict(admit(pod(), { snapshot, stage: 'mutate' }), TOKEN)).toBe('none');
  },
);

describe('rival LimitRange defaults', () => {
  const state = [1, 2].map((cpu) => limitRange({ default: { cpu } }, `gives-${cpu}`));
  const requesting = (cpu: number, request?: Request) =>
    admit(deployment(sized({ requests: { cpu } })), { state, ...request });

  test('deny only if every choice fails', () => {
    expect([1, 2, 3].map((cpu) => verdict(requesting(cpu), 'limit-range'))).toEqual(['none', 'warn', 'deny']);
  });

  test('deny where each choice fails in its own way', () => {
    const ranges = [limitRange({ default: { cpu: 1 } }, 'low'), limitRange({ default: { cpu: 4 } }, 'high')];
    const policy = { rules: { 'limit-range': { max: { cpu: 3 } } } };
    expect(verdict(requesting(2, { state: ranges, policy }), 'limit-range')).toBe('deny');
  });

  test("are not made certain by another rule's denial", () => {
    const evaluation = requesting(2, { policy: { rules: { 'memory-limit': { mode: 'enforce' } } } });
    expect([verdict(evaluation, 'memory-limit'), verdict(evaluation, 'limit-range')]).toEqual(['deny', 'warn']);
  });
});

test("a Pod's manifest is told which default it clashes with", () => {
  const { findings } = admit(pod(sized({ requests: { cpu: 2 } })), { stage: 'manifest', state: [CAPS] });
  expect(findings.map(({ message }) => message).join()).toContain('limit of 1 (the default of LimitRange "caps")');
});

test('a template with only a limit is told of that, not of the request copied from it', () => {
  for (const request of [{ state: [CAPS] }, { policy: { rules: { 'limit-range': { max: { cpu: 1 } } } } }]) {
    const denial = admit(LARGE, request).findings.find(({ action }) => action === 'deny');
    expect(denial?.path.slice(-2)).toEqual(['limits', 'cpu']);
  }
});

describe('a rule that throws', () => {
  function breaking(rule: any, hook: string) {
    const spy = vi.spyOn(rule, hook).mockImplementation(() => {
      throw new Error('broken');
    });
    onTestFinished(() => spy.mockRestore());
  }

  test('is reported, and the others still decide', () => {
    breaking(memoryLimit, 'checkPod');
    const evaluation = admit(LARGE, { state: [CAPS] });
    expect(evaluation.errors).toEqual([{ rule: 'memory-limit', reason: 'Error: broken' }]);
    expect(verdict(evaluation, 'limit-range')).toBe('deny');
  });

  test('gets no Pod denied for what it would have filled in', () => {
    breaking(resourceDefaults, 'patchPod');
    expect(verdict(admit(pod()), 'qos-class')).toBe('warn');
    expect(verdict(admit(pod(), { stage: 'mutate', state: [account('default')] }), TOKEN)).toBe('patch');
  });
});

describe('patches', () => {
  test('keep unknown fields and explicit values, and leave the request alone', () => {
    const sidecar = { ...container({ requests: { cpu: '0' } }, 'proxy'), restartPolicy: 'Always', future: [1] };
    const object = pod({ ...sized(), initContainers: [sidecar], future: { a: null } });
    const before = structuredClone(object);
    const patched = verifyPatch(object, admit(object, { stage: 'mutate' }).patch);
    expect(object).toEqual(before);
    expect(patched).toEqual(
      pod(
        {
          ...sized({ requests: { cpu: '100m', memory: '128Mi' } }),
          initContainers: [{ ...sidecar, resources: { requests: { cpu: '0', memory: '128Mi' } } }],
          future: { a: null },
          automountServiceAccountToken: false,
        },
        { annotations: { 'plimsoll.dev/supplied': expect.any(String) } },
      ),
    );
  });

  test('that a Pod missed are warnings', () => {
    const evaluation = admit(pod(sized({ requests: { cpu: 1 } })));
    expect([verdict(evaluation, 'resource-defaults'), verdict(evaluation, TOKEN)]).toEqual(['warn', 'warn']);
  });

  test.each([{}, { containers: null }, { containers: [{}] }, sized({ requests: { cpu: -1 }, limits: null })])(
    'apply to the odd spec %j',
    (spec) => {
      const { patch, errors } = admit(pod(spec), { stage: 'mutate' });
      expect(errors).toEqual([]);
      expect(verifyPatch(pod(spec), patch)).toMatchObject({ spec: { automountServiceAccountToken: false } });
    },
  );

  test('are not made to a malformed Pod', () => {
    expect(admit(pod({ containers: 'app' }), { stage: 'mutate' })).toMatchObject({
      patch: [],
      malformed: { message: 'spec.containers must be a list, not a string' },
    });
  });
});
