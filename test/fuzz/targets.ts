import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { judgeManifests } from '../../src/check/judge.ts';
import { formatQuantity, parseQuantity } from '../../src/kube/core/quantity.ts';
import { parseManifests } from '../../src/manifests/load.ts';
import { kindsBesidePolicy, parsePolicy } from '../../src/policy-file/load.ts';
import { NAMESPACE, NOW, stateOf } from '../rules/cases.ts';
import { Random } from '../support/random.ts';
import { baselineInput } from './baseline.ts';
import { CASES } from './corpus.ts';
import { execCredentialInput, kubeconfigInput } from './credentials.ts';
import { customWorkloadsInput } from './custom-workloads.ts';
import { orRefused, written, type Input } from './input.ts';
import { garble, Mutator } from './mutate.ts';
import { helmInput, kustomizeInput } from './rendered.ts';
import { reviewInput } from './review.ts';
import { planDrainInput, planPolicyInput, planQuotaInput, stateInput } from './states.ts';

const SUFFIXES = {
  '': 1,
  m: 1e-3,
  u: 1e-6,
  n: 1e-9,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  Ki: 2 ** 10,
  Gi: 2 ** 30,
  e3: 1e3,
  'E-2': 1e-2,
};
const ODD_SUFFIXES = [
  'Ei',
  'E',
  'e999999999',
  'e-999999999',
  `e${'9'.repeat(400)}`,
  'e+',
  'ki',
  'K',
  'mi',
  'i',
  'B',
  ' ',
];
const EXCEPTION = { rules: ['qos-class'], namespaces: ['a*'], kinds: ['Pod'], reason: 'old', expires: '2027-03-01' };
const OVERRIDE = {
  namespaces: ['*'],
  selector: { matchExpressions: [{ key: 'a', operator: 'NotIn', values: ['b'] }] },
};
const HEADER = { apiVersion: 'plimsoll.dev/v1', kind: 'Policy', maxMode: 'enforce' };

const POLICIES = CASES.flatMap((one) => [
  { one, policy: { ...HEADER, ...one.policy } },
  { one, policy: { ...HEADER, overrides: [{ ...OVERRIDE, rules: one.policy.rules }], exceptions: [EXCEPTION] } },
]);
const policies = new Mutator(POLICIES.map(({ policy }) => policy));
const manifests = new Mutator(CASES.map(({ object, state }) => [object, state]));

function quantityInput(random: Random): Input {
  const digits = () => random.several(1, random.pick([1, 3, 9, 20, 300]), () => random.int(0, 9)).join('');
  const number = random.pick(['', '', '+', '-']) + digits() + (random.chance(0.4) ? `.${digits()}` : '');
  const [suffix, factor] = random.pick(Object.entries(SUFFIXES));
  const plain = number + suffix;
  const text = random.pick([plain, plain, number + random.pick(ODD_SUFFIXES), garble(random, plain)]);
  const run = () => {
    const amount = parseQuantity(text);
    const expected = Number(number) * factor * 1000;
    if (text === plain && Math.abs(expected) < 1e21) {
      assert(Math.abs(Number(amount) - expected) <= 1 + Math.abs(expected) * 1e-12, `read as ${amount}m`);
    }
    if (amount === undefined) return 'refused';
    // Kubernetes caps a binary amount at 2^63, so only those below survive being written out.
    if (amount >= 0n && amount < 2n ** 63n * 1000n) {
      for (const resource of ['cpu', 'memory']) assert.equal(parseQuantity(formatQuantity(amount, resource)), amount);
    }
    return 'read';
  };
  return { text, run };
}

/** What `check` does. An error that names a rule is a fault of ours, and any other must have a place. */
function checkText(text: string, state: any[] | undefined, policy: ReturnType<typeof parsePolicy>) {
  const context = { state: stateOf(state), policy, now: NOW, namespace: NAMESPACE };
  const { errors } = judgeManifests(parseManifests(text, 'input'), context);
  for (const error of errors) assert(error.rule === undefined && Number(error.line) >= 1, error.message);
  return errors.length > 0 ? 'refused' : 'judged';
}

function manifestInput(random: Random): Input {
  const { object, state = [], loaded } = random.pick(CASES);
  const together = random.chance(0.5);
  const objects = together ? [...state.flat().slice(0, 8), object] : [object];
  const documents = random.chance(0.1) ? [{ apiVersion: 'v1', kind: 'List', items: objects }] : objects;
  const text = written(random, manifests.mutate(random, documents).filter(Boolean));
  return { text, run: () => checkText(text, together ? [] : state, loaded.policy) };
}

function policyInput(random: Random): Input {
  const { one, policy } = random.pick(POLICIES);
  const file = random.chance(0.2) ? { replicaCount: 2, customWorkloads: [{ kind: 'App' }], policy } : policy;
  const text = written(random, [policies.mutate(random, file)]);
  const run = () =>
    orRefused(/^policy:\d+/, () => {
      checkText(JSON.stringify(one.object), one.state, parsePolicy(text, 'policy'));
      kindsBesidePolicy(text, 'policy');
      return 'loaded';
    });
  return { text, run };
}

/** `folder` is for the files that a reader needs. */
export const TARGETS = {
  review: reviewInput,
  quantity: quantityInput,
  manifest: manifestInput,
  policy: policyInput,
  state: stateInput,
  baseline: baselineInput,
  kubeconfig: kubeconfigInput,
  'exec-credential': execCredentialInput,
  helm: helmInput,
  kustomize: kustomizeInput,
  'custom-workloads': customWorkloadsInput,
  'plan-drain': planDrainInput,
  'plan-policy': planPolicyInput,
  'plan-quota': planQuotaInput,
} satisfies Record<string, (random: Random, folder: string) => Input>;
export type TargetName = keyof typeof TARGETS;

/** Each input is made from its own seed, so that it can be had again alone. */
export async function fuzz(name: TargetName, firstSeed: number, count: number) {
  const outcomes: Record<string, number> = {};
  const faults: { seed: number; text: string; error: unknown }[] = [];
  const slowest = { seed: firstSeed, cpuMs: 0 };
  const folder = mkdtempSync(join(tmpdir(), 'plimsoll-fuzz-'));
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const input: Input = TARGETS[name](new Random(seed), folder);
    const before = process.cpuUsage();
    try {
      const outcome = await input.run();
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    } catch (error) {
      faults.push({ seed, text: input.text, error });
    }
    const { user, system } = process.cpuUsage(before);
    const cpuMs = (user + system) / 1000;
    if (cpuMs > slowest.cpuMs) Object.assign(slowest, { seed, cpuMs });
  }
  rmSync(folder, { recursive: true });
  return { outcomes, faults, slowest };
}
