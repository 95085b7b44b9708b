import assert from 'node:assert/strict';
import { pino } from 'pino';
import { encodeAnswer } from '../../src/webhook/answer.ts';
import { logDecision } from '../../src/webhook/audit.ts';
import { decide } from '../../src/webhook/decision.ts';
import { HttpError } from '../../src/webhook/http/http-error.ts';
import { decodeReview, type WebhookStage } from '../../src/webhook/review.ts';
import { reviewOf } from '../faults/reviews.ts';
import { NAMESPACE } from '../rules/cases.ts';
import type { Random } from '../support/random.ts';
import { CAPTURED, CASES } from './corpus.ts';
import { garble, Mutator, slotsOf } from './mutate.ts';

const CANARY = 'c4n4ryS3cr3t';
const CONTROLLER = { username: 'system:serviceaccount:kube-system:replicaset-controller', groups: [] };
const mutator = new Mutator([CASES.map(({ object }) => object), CAPTURED]);

/** RFC 6902 for `add` and `remove`, written apart from the library that the webhook verifies with. */
function applyStrictly(object: any, patch: any[]) {
  for (const { op, path, value } of patch) {
    const steps: string[] = path.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const last = steps.pop()!;
    const parent = steps.slice(1).reduce((node, step) => (Object.hasOwn(node, step) ? node[step] : undefined), object);
    assert(typeof parent === 'object' && parent !== null, `${path} has no parent`);
    assert(op === 'add' ? value !== undefined : Object.hasOwn(parent, last), `cannot ${op} ${path}`);
    if (Array.isArray(parent)) {
      const index = last === '-' ? parent.length : Number(last);
      assert(index <= parent.length, `${path} is outside its list`);
      parent.splice(index, op === 'add' ? 0 : 1, ...(op === 'add' ? [value] : []));
    } else if (op === 'add') parent[last] = value;
    else delete parent[last];
  }
}

function plantSecrets(review: unknown) {
  for (const [parent, key] of slotsOf(review)) {
    if (key !== 'env' || !Array.isArray(parent.env)) continue;
    for (const variable of parent.env) if (typeof variable?.value === 'string') variable.value += CANARY;
  }
}

function reviewFrom(random: Random, { object, state = [] }: (typeof CASES)[number]) {
  if (random.chance(0.1)) return mutator.mutate(random, random.pick(CAPTURED));
  const stored = state
    .flat()
    .find(({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name);
  const isUpdate = random.chance(stored ? 0.8 : 0.15);
  const old = stored ?? object;
  const review = reviewOf(object, {
    uid: 'fuzz',
    namespace: object.metadata.namespace ?? NAMESPACE,
    object: mutator.mutate(random, object),
    ...(random.chance(0.1) && { userInfo: CONTROLLER }),
    ...(isUpdate && { operation: 'UPDATE', oldObject: random.chance(0.3) ? mutator.mutate(random, old) : old }),
    ...(isUpdate && object.kind === 'Pod' && { subResource: 'resize' }),
  });
  return structuredClone(review);
}

/** Takes a body through all that the webhook does with it. Throws on a fault, and else names the outcome. */
export async function judgeBody(
  body: string,
  stage: WebhookStage,
  { state, policy }: (typeof CASES)[number]['loaded'],
) {
  const call = { stage, review: decodeReview(Buffer.from(body)), url: '/', arrivedAt: 0 };
  const decision = await decide(call, { snapshot: state.snapshot, fresh: undefined, policy });
  const { errors, malformed, patch, findings } = decision.evaluation;
  assert.deepEqual(errors, []);
  assert.equal(decision.patchError, undefined);

  let output = encodeAnswer(call.review.uid, decision);
  const { response } = JSON.parse(output);
  // Decoded again, since deciding has patched the first copy.
  if (response.patch) applyStrictly(decodeReview(Buffer.from(body)).object, JSON.parse(atob(response.patch)));
  logDecision(pino({}, { write: (line) => void (output += line) }), call, decision, 0);
  assert(!output.includes(CANARY), 'the value of a variable was printed');
  assert(!/\p{Cc}/u.test(response.warnings?.join('') ?? ''), 'a warning holds a control character');
  if (malformed) return 'malformed';
  return patch.length > 0 ? 'patched' : !decision.allowed ? 'denied' : findings.length > 0 ? 'findings' : 'clean';
}

export function reviewInput(random: Random) {
  const one = random.pick(CASES);
  const review = reviewFrom(random, one);
  const isGarbled = random.chance(0.05);
  // Garbling could move a secret into a name, which is printed.
  if (!isGarbled) plantSecrets(review);
  const text = isGarbled ? garble(random, JSON.stringify(review)) : JSON.stringify(review);
  const stage = review.request?.kind?.kind === 'Pod' && random.chance(0.5) ? 'mutate' : 'validate';
  const run = () =>
    judgeBody(text, stage, one.loaded).catch((error) => {
      if (error instanceof HttpError) return 'refused';
      throw error;
    });
  return { text, run };
}
