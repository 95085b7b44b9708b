import { expect, test } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import type { Evaluation } from '../../src/engine/evaluation.ts';
import { BoundedStore } from '../../src/snapshot/bounded-store.ts';
import { KIND_NAMES, toRecord } from '../../src/snapshot/kinds.ts';
import type { Read } from '../../src/snapshot/snapshot.ts';
import { confirm } from '../../src/webhook/confirm.ts';
import { admit, GUARANTEED_ONLY, requestOf, verdict } from '../engine/admit.ts';
import { times } from '../fuzz/long-lists.ts';
import { NAMESPACE } from '../rules/cases.ts';
import { crowd, longKeys, mapOf, pdb, SMALL } from '../support/crowd.ts';
import { account, container, deployment, limitRange, pod, quota, roleBinding } from '../support/objects.ts';

const HUGE_POD = pod(SMALL, { name: 'huge', labels: mapOf(20_000, 'k') });
const FULL = { ...quota({ pods: '2' }), status: { used: { pods: '0' } } };

function cacheOf(objects: any[], namespace = NAMESPACE) {
  const snapshot = new BoundedStore('complete');
  for (const kind of KIND_NAMES) snapshot.setCoverage(kind, 'complete');
  const offer = (object: any, home = namespace) => snapshot.offer(object.kind, toRecord(object.kind, object, home));
  return { snapshot, offer, shortfalls: objects.map((object) => offer(object)) };
}

const limited = ({ skipped }: Evaluation) => skipped.filter(({ limit }) => limit === 'cache').map(({ rule }) => rule);

/** The webhook's verdict, with fresh reads of `objects` that fail for the kinds in `failing`. */
async function confirmed(object: any, request: object, objects: any[], failing: string[] = []) {
  const [asked, environment] = requestOf(object, { ...request, snapshot: cacheOf(objects).snapshot });
  const read = async ({ kind }: Read) => {
    if (failing.includes(kind)) throw new Error('too large');
    return objects.filter((one) => one.kind === kind).map((one) => toRecord(kind, one, NAMESPACE));
  };
  const source = { fresh: { read }, signal: new AbortController().signal };
  return (await confirm(asked, evaluate(asked, environment), environment, source)).evaluation;
}

function needing(name: string, key: string) {
  return pod({ containers: [{ ...container(), env: [{ name: 'A', valueFrom: { configMapKeyRef: { name, key } } }] }] });
}

test('a namespace of 10,000 Pods is held whole', () => {
  expect(cacheOf(crowd(1000)).shortfalls.filter(Boolean)).toEqual([]);
});

test('a ConfigMap of too many keys is known to exist, and its keys are not known', () => {
  const small = { ...longKeys('small'), data: { a: '' } };
  const { snapshot, shortfalls } = cacheOf([longKeys('large'), small]);
  expect(shortfalls).toEqual([{ limit: 'object', held: 'in part' }, undefined]);
  const unknown = admit(needing('large', 'b'), { snapshot });
  expect([verdict(unknown, 'missing-reference'), limited(unknown)]).toEqual(['none', ['missing-reference']]);
  expect(verdict(admit(needing('small', 'b'), { snapshot }), 'missing-reference')).toBe('warn');
});

test('many ConfigMaps lose their keys once the namespace has had its share, and only there', () => {
  const configMaps = times(40, (index) => ({ ...longKeys(`c${index}`), data: mapOf(1000, 'k'.repeat(240)) }));
  const { shortfalls, offer } = cacheOf(configMaps);
  expect([shortfalls[0], shortfalls.at(-1)]).toEqual([undefined, { limit: 'namespace', held: 'in part' }]);
  expect(offer(configMaps[0], 'other')).toBeUndefined();
});

test('an object that is left out makes its kind unknown in its namespace alone, until it goes', () => {
  const { snapshot, offer } = cacheOf([FULL]);
  const judged = () => admit(deployment(SMALL, { replicas: 5 }), { snapshot });
  offer(HUGE_POD, 'other');
  expect(verdict(judged(), 'quota-fit')).toBe('deny');
  expect(offer(HUGE_POD)).toEqual({ limit: 'object', held: 'not at all' });
  expect([verdict(judged(), 'quota-fit'), limited(judged())]).toEqual(['none', expect.arrayContaining(['quota-fit'])]);
  snapshot.remove('Pod', NAMESPACE, 'huge');
  expect([verdict(judged(), 'quota-fit'), limited(judged())]).toEqual(['deny', []]);
});

test('a workload that is left out is not called missing', () => {
  const { snapshot } = cacheOf([deployment({ ...SMALL, nodeSelector: mapOf(20_000, 'k') })]);
  const evaluation = admit(pdb({ matchLabels: { app: 'web' } }), { snapshot });
  expect([verdict(evaluation, 'pdb-selector'), limited(evaluation)]).toEqual([
    'none',
    expect.arrayContaining(['pdb-selector']),
  ]);
});

test('a full namespace has room again once objects go, and a relist forgets what was left out', () => {
  const budgets = times(40, (index) => pdb({ matchLabels: mapOf(7000, 'k') }, `p${index}`));
  const { snapshot, shortfalls } = cacheOf(budgets);
  const kind = 'PodDisruptionBudget';
  expect([shortfalls.at(-1)?.limit, snapshot.hasRoomAgain(kind)]).toEqual(['namespace', false]);
  for (const { metadata } of budgets.slice(0, 20)) snapshot.remove(kind, NAMESPACE, metadata.name);
  expect(snapshot.hasRoomAgain(kind)).toBe(true);
  snapshot.startList(kind);
  expect(snapshot.kindsLeftOut(NAMESPACE)).toEqual([kind]);
  snapshot.endList(kind);
  expect(snapshot.kindsLeftOut(NAMESPACE)).toEqual([]);
});

test('Pods that are too large to read are no way round the policy', async () => {
  const old = deployment({ containers: [container({ limits: { cpu: '1', memory: '1Gi' } })] });
  const evaluation = await confirmed(deployment(SMALL), { policy: GUARANTEED_ONLY, old }, [old, HUGE_POD], ['Pod']);
  expect(verdict(evaluation, 'qos-class')).toBe('deny');
});

test('a gate reads afresh what the cache has left out', async () => {
  const policy = { rules: { 'pdb-blocks-drain': { mode: 'enforce' } } };
  const blocking = { ...pdb({}), spec: { maxUnavailable: 0, selector: { matchLabels: { app: 'web' } } } };
  const evaluation = await confirmed(blocking, { policy }, [deployment(SMALL), HUGE_POD]);
  expect([verdict(evaluation, 'pdb-blocks-drain'), limited(evaluation)]).toEqual(['deny', []]);
});

test('a LimitRange that is left out still gives its defaults', async () => {
  const range = limitRange({ default: { cpu: '1', memory: '1Gi' }, maxLimitRequestRatio: mapOf(20_000, 'a.b/r', '1') });
  expect(verdict(await confirmed(deployment(), { policy: GUARANTEED_ONLY }, [range]), 'qos-class')).toBe('none');
});

test('a Pod keeps its token where bindings are left out', () => {
  const subjects = times(20_000, (index) => ({ kind: 'ServiceAccount', name: `a${index}` }));
  const bindings = ['a', 'b'].map((name) => ({ ...roleBinding(name), subjects }));
  const { snapshot, shortfalls } = cacheOf([account('default'), ...bindings]);
  expect(shortfalls.map((one) => one?.held)).toEqual([undefined, undefined, 'not at all']);
  const evaluation = admit(pod(SMALL), { snapshot, stage: 'mutate' });
  expect([evaluation.patch, limited(evaluation)]).toEqual([[], ['service-account-token']]);
});
