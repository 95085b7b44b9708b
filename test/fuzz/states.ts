import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { InputError } from '../../src/base/input-error.ts';
import { judgeManifests } from '../../src/check/judge.ts';
import { parseManifests } from '../../src/manifests/load.ts';
import { buildState } from '../../src/manifests/state.ts';
import type { PlanAnswer } from '../../src/plan/answer.ts';
import { planDrain } from '../../src/plan/drain/plan.ts';
import { planPolicy } from '../../src/plan/policy/plan.ts';
import { answerOf, planQuota } from '../../src/plan/quota/plan.ts';
import { painter } from '../../src/report/terminal.ts';
import { NAMESPACE, NOW, policyOf } from '../rules/cases.ts';
import type { Random } from '../support/random.ts';
import { CASES } from './corpus.ts';
import { assertPrintable, orRefused, saved, written, type Input } from './input.ts';
import { Mutator } from './mutate.ts';

const read = (path: string) => loadAll(readFileSync(new URL(path, import.meta.url), 'utf8')).filter(Boolean) as any[];
const example = (...files: string[]) => files.flatMap((file) => read(`../../examples/${file}.yaml`));

/** Kinds and fields that the rules' cases hardly have. */
export const RARE_OBJECTS = read('rare-objects.yaml');
const CLUSTERS = [
  example('plan-drain/cluster'),
  example('plan-policy/cluster', 'plan-policy/quota'),
  example('plan-drain/cluster', 'plan-quota/shop', 'plan-quota/old-quota'),
  [...example('plan-drain/cluster'), ...RARE_OBJECTS],
];
const POLICIES = [policyOf(), policyOf({ rules: { 'resource-defaults': { requests: { cpu: '2', memory: '4Gi' } } } })];
const mutator = new Mutator([CLUSTERS, CASES.map(({ object, state }) => [object, state])]);
const quietly = () => undefined;

function loads(object: unknown) {
  try {
    return Boolean(buildState(parseManifests(JSON.stringify(object), 'state'), NAMESPACE));
  } catch (error) {
    // Any other error is left for the run to report.
    return !(error instanceof InputError);
  }
}

/** One broken object has the whole state refused, so a change that loads is preferred. */
function stateText(random: Random, objects: any[]) {
  const changed = [...objects];
  for (const index of random.several(1, 4, () => random.int(0, objects.length - 1))) {
    const candidates = random.several(1, 8, () => mutator.mutate(random, objects[index]));
    changed[index] = candidates.find(loads) ?? candidates[0];
  }
  return written(random, random.chance(0.5) ? [{ apiVersion: 'v1', kind: 'List', items: changed }] : changed, 0.1);
}

/** `check --state`, where the state is what is changed. */
export function stateInput(random: Random): Input {
  const { object, state = [], loaded } = random.pick(CASES);
  const isRare = state.flat().length === 0 || random.chance(0.1);
  const text = stateText(random, isRare ? RARE_OBJECTS : state.flat());
  const manifest = isRare && random.chance(0.7) ? mutator.mutate(random, random.pick(RARE_OBJECTS)) : object;
  const run = () =>
    orRefused(/^state:\d+/, () => {
      const context = { state: buildState(parseManifests(text, 'state'), NAMESPACE), policy: loaded.policy };
      const manifests = parseManifests(JSON.stringify(manifest), 'input');
      const { errors } = judgeManifests(manifests, { ...context, now: NOW, namespace: NAMESPACE });
      for (const error of errors) assert(error.rule === undefined, error.message);
      return 'judged';
    });
  return { text: `${text}\n# The manifest\n${JSON.stringify(manifest)}`, run };
}

type Planner = (random: Random, file: string, policy: (typeof POLICIES)[number]) => Promise<PlanAnswer>;

/** An example's cluster, often with the objects of a rule's case in it. */
function planInput(plan: Planner) {
  return (random: Random, folder: string): Input => {
    const { object, state = [], loaded } = random.pick(CASES);
    const added = random.chance(0.6) ? [...state.flat().slice(0, 30), object] : [];
    const text = stateText(random, [...random.pick(CLUSTERS), ...added]);
    const run = () =>
      orRefused(/\w/, async () => {
        const answer = await plan(random, saved(folder, 'state.yaml', text), random.pick([...POLICIES, loaded.policy]));
        JSON.parse(answer.render('json', painter(false)));
        const shown = answer.render('text', painter(false));
        assertPrintable(shown);
        const [slip] = /^.*(?:\b(?:NaN|undefined|Infinity)|\[object ).*$/m.exec(shown) ?? [];
        assert(slip === undefined, slip);
        return answer.hasTrouble ? 'trouble' : 'fine';
      });
    return { text, run };
  };
}

export const planDrainInput = planInput((random, file, policy) => {
  const names = random.pick([[], [], [], ['node-1'], ['node-1', 'node-2']]);
  const request = { names, each: names.length === 0, policy: random.pick([policy, undefined]) };
  return planDrain(request, { state: [file] }, quietly);
});

export const planPolicyInput = planInput((random, file, policy) => {
  const options = { state: [file], exclude: ['kube-system'], list: random.chance(0.5) };
  return planPolicy(options, { policy, source: 'built-in' }, NOW, quietly);
});

export const planQuotaInput = planInput(async (random, file, policy) => {
  const [paths, state] = random.pick([
    [[file], undefined],
    [[], [file]],
    [[file], [file]],
  ]);
  const options = { state, namespace: random.pick([NAMESPACE, 'shop', undefined]), headroom: 10 };
  const plan = await planQuota(paths!, options, { policy, source: 'built-in' }, NOW, quietly);
  if (plan.objects.length > 0) {
    const yaml = answerOf(plan, 'yaml').render('yaml', painter(false));
    assertPrintable(yaml);
    const { problems, manifests } = parseManifests(yaml, 'planned');
    assert.deepEqual([problems, manifests.length], [[], plan.objects.length]);
  }
  return answerOf(plan, 'text');
});
