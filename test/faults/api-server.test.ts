import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { must, ref } from '../support/api-client.ts';
import { startControlPlane, type ControlPlane } from '../support/control-plane.ts';
import { deployment, limitRange, sized } from '../support/objects.ts';
import { underStream } from './harm.ts';
import { reviewOf } from './reviews.ts';
import { CHART_PERMISSIONS, patiently, type Rig } from './rig.ts';

const args = ['--stale-after', '10'];
const CAPS = limitRange({ max: { cpu: '1' } });
const OVER_CAPS = deployment(sized({ limits: { cpu: '2' } }));
const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io/v1';

let cluster: ControlPlane;
beforeAll(async () => void (cluster = await startControlPlane({ auditLog: true })));
afterAll(() => cluster?.stop());

function covered(rig: Rig, coverage: string, kind = 'LimitRange') {
  return patiently(
    async () => (await rig.metric(`plimsoll_cache_coverage{kind="${kind}",coverage="${coverage}"}`)) > 0,
  );
}

/** One attempt with the shortest timeout, since a silent API server makes each wait for its deadline. */
async function judgeOverCaps(rig: Rig) {
  return (await rig.call('validate', reviewOf(rig.placed(OVER_CAPS)), 3)).body.response;
}

const denies = (rig: Rig) => patiently(async () => !(await judgeOverCaps(rig)).allowed);
/** Only a cache without the LimitRange asks for no fresh read. */
const forgets = (rig: Rig) =>
  patiently(async () => {
    const review = reviewOf(rig.placed(OVER_CAPS));
    await rig.call('validate', review);
    const line = await patiently(
      () => rig.plimsoll.admissions().find(({ uid }) => uid === review.request.uid) ?? false,
    );
    return line.allowed && !line.confirmation && !line.skipped?.some(({ rule }) => rule === 'limit-range');
  });

async function withCaps(rig: Rig) {
  await rig.create(CAPS);
  await denies(rig);
}

async function health({ plimsoll }: Rig) {
  const [alive, ready] = await Promise.all(['healthz', 'readyz'].map((path) => fetch(`${plimsoll.opsUrl}/${path}`)));
  return { statuses: [alive!.status, ready!.status], ...((await ready!.json()) as any) };
}

describe.concurrent('an API server that', () => {
  test('goes silent leaves stale state, which is reported, never denies, and is replaced', async (context) => {
    const { rig, stream, expectNoHarm } = await underStream(context, cluster, { args });
    await withCaps(rig);
    rig.relay.set('stalled');
    await rig.delete(CAPS);
    context.expect(await judgeOverCaps(rig)).toMatchObject({ allowed: true });

    await covered(rig, 'stale');
    stream.add({ object: OVER_CAPS, allowed: true });
    await stream.flow();
    context.expect(await rig.metric('plimsoll_cache_age_seconds{kind="LimitRange"}')).toBeGreaterThan(9);
    const { statuses, unavailable } = await health(rig);
    context.expect(statuses).toEqual([200, 200]);
    context
      .expect(unavailable)
      .toContainEqual(context.expect.objectContaining({ kind: 'LimitRange', coverage: 'stale' }));

    rig.relay.set('open');
    await forgets(rig);
    await expectNoHarm();
  });

  test('is away at the start holds back only the rules that need state', async (context) => {
    const { rig, expectNoHarm } = await underStream(context, cluster, { args, cutOff: true });
    await rig.create(CAPS);
    await covered(rig, 'unsynced');
    context.expect((await health(rig)).statuses).toEqual([200, 200]);
    context.expect(await judgeOverCaps(rig)).toMatchObject({ allowed: true });
    rig.relay.set('open');
    await denies(rig);
    await expectNoHarm();
  });

  test('takes our permissions away gets no denial from what we knew, and can give them back', async (context) => {
    const { rig, stream, expectNoHarm } = await underStream(context, cluster, { args });
    await withCaps(rig);
    await rig.account.grant([]);
    await covered(rig, 'forbidden');
    await rig.delete(CAPS);
    stream.add({ object: OVER_CAPS, allowed: true });
    await stream.flow();
    context.expect((await health(rig)).statuses).toEqual([200, 200]);
    await rig.account.grant(CHART_PERMISSIONS.always);
    await forgets(rig);
    await expectNoHarm();
  });

  test('answers 429 causes no denial, and is caught up with afterwards', async (context) => {
    const { rig, stream, expectNoHarm } = await underStream(context, cluster, { args });
    await withCaps(rig);
    const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
    const level = {
      ...ref(FLOW_CONTROL, 'PriorityLevelConfiguration', undefined, 'jail'),
      spec: { type: 'Limited', limited },
    };
    const everything = { verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true };
    const rules = [{ subjects: [{ kind: 'User', user: { name: rig.account.user } }], resourceRules: [everything] }];
    const spec = { matchingPrecedence: 2, priorityLevelConfiguration: { name: 'jail' }, rules };
    const schema = { ...ref(FLOW_CONTROL, 'FlowSchema', undefined, 'jail'), spec };
    for (const object of [level, schema]) await must(cluster.api.create(object));

    // Cutting the connections makes every kind ask at once.
    const throttled = () => rig.requests().filter(({ responseStatus }) => responseStatus?.code === 429);
    await patiently(async () => {
      rig.relay.set('cut');
      rig.relay.set('open');
      await stream.flow();
      return throttled().length >= 10;
    });
    await rig.delete(CAPS);
    stream.add({ object: OVER_CAPS, allowed: true });
    await stream.flow();
    await must(cluster.api.delete(schema));
    await forgets(rig);
    context.expect(throttled().length).toBeGreaterThanOrEqual(10);
    await expectNoHarm();
  });

  test('no longer accepts our token is sent the one that replaced it', async (context) => {
    const { rig, expectNoHarm } = await underStream(context, cluster, { args });
    await withCaps(rig);
    const name = rig.account.user.split(':').at(-1)!;
    const account = ref('v1', 'ServiceAccount', name, name);
    // A token names its account's uid, which is new after this.
    await must(cluster.api.delete(account));
    await must(cluster.api.create(account));
    await patiently(() => rig.plimsoll.logs.some(({ reason }) => reason?.includes('answered 401')));
    context.expect(await judgeOverCaps(rig)).toMatchObject({ allowed: true });

    const issued = await must(
      cluster.api.request('POST', `/api/v1/namespaces/${name}/serviceaccounts/${name}/token`, { spec: {} }),
    );
    writeFileSync(rig.tokenFile, issued.status.token);
    await denies(rig);
    await expectNoHarm();
  });

  test('gains and loses a CRD is followed without a restart', async (context) => {
    const { rig, expectNoHarm } = await underStream(context, cluster, { args });
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const definition = {
      ...ref('apiextensions.k8s.io/v1', 'CustomResourceDefinition', undefined, 'scaledobjects.keda.sh'),
      spec: {
        group: 'keda.sh',
        scope: 'Namespaced',
        names: { kind: 'ScaledObject', plural: 'scaledobjects' },
        versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
      },
    };
    const holds = (count: number) =>
      patiently(async () => (await rig.metric('plimsoll_cache_objects{kind="ScaledObject"}')) === count);
    await covered(rig, 'not-installed', 'ScaledObject');
    await must(cluster.api.create(definition));
    const scaled = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', metadata: { name: 'web' } };
    await patiently(() => rig.create({ ...scaled, spec: { scaleTargetRef: { name: 'web' } } }));
    await holds(1);
    await must(cluster.api.delete(definition));
    await covered(rig, 'not-installed', 'ScaledObject');
    await holds(0);
    await expectNoHarm();
  });
});

test('an API server that restarts and has lost our place in history is listed again', async (context) => {
  const { rig, stream, expectNoHarm } = await underStream(context, cluster, { args, lanes: ['direct'] });
  await withCaps(rig);
  rig.relay.set('cut');
  await rig.delete(CAPS);
  stream.add({ object: OVER_CAPS, allowed: true });
  const restartedAt = new Date();
  // The new server's watch cache starts after the deletion, so it answers 410 to a watch from before.
  await cluster.restartApiServer(async () => {
    rig.relay.set('open');
    await stream.flow();
    context.expect((await health(rig)).statuses).toEqual([200, 200]);
  });
  await forgets(rig);
  const relisted = ({ verb, requestURI, stageTimestamp }) =>
    verb === 'list' && requestURI.startsWith('/api/v1/limitranges') && new Date(stageTimestamp) > restartedAt;
  await patiently(() => rig.requests().some(relisted));
  await expectNoHarm();
});
