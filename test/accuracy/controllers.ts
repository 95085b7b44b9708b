import { setTimeout as sleep } from 'node:timers/promises';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { startKubelet, watch } from '../support/kubelet.ts';
import type { TestCluster } from '../support/test-cluster.ts';
import { watchRefusals } from './refusals.ts';

/** Longer than the second for which the Job controller gathers events. */
const QUIET_MS = 1300;
/** The least time that a Pod takes to terminate, and a Job's Pod to finish. */
const MOMENT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
/** A controller drops Events when too many wait to be sent. */
const LONGEST_EVENT_MS = 20_000;

export type Controllers = Awaited<ReturnType<typeof followControllers>>;

/** Runs the stand-in kubelet, records refusals, and tells when the controllers have nothing left to do. */
export async function followControllers(cluster: TestCluster, nodeName: string, startsSlowly?: (pod: any) => boolean) {
  const { api } = cluster;
  const markerNamespace = await cluster.newNamespace({ prefix: 'marker' });
  const changedAt = new Map<string, number>();
  const ending = new Set<{ namespace: string }>();
  const reported = new Set<string>();
  let markers = 0;
  let nextMoment: Promise<unknown> | undefined;
  let isStopped = false;

  /** A new Deployment passes through the same queues as all that came before it. */
  async function drainQueues() {
    const labels = { marker: `m${markers++}` };
    const marker = ref('apps/v1', 'Deployment', markerNamespace, labels.marker);
    const spec = { nodeName, containers: [{ name: 'app', image: 'app' }] };
    await must(
      api.create({ ...marker, spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } } }),
    );
    await eventually(async () => isStopped || (await must(api.get(marker))).status.readyReplicas === 1, {
      timeoutMs: LONGEST_WAIT_MS,
      intervalMs: 100,
    });
    return labels.marker;
  }

  /** Lasts until the controllers have had their turn, so that a busy machine hides no refusal. Callers share markers. */
  async function moment() {
    await sleep(MOMENT_MS / 2);
    nextMoment ??= sleep(MOMENT_MS / 2).then(() => {
      nextMoment = undefined;
      return isStopped ? undefined : drainQueues();
    });
    await Promise.all([nextMoment, sleep(MOMENT_MS / 2)]);
  }

  const note = (_type: string, { metadata }: any) => void changedAt.set(metadata.namespace, Date.now());
  async function beforeEnd({ metadata: { namespace } }: any) {
    const pod = { namespace };
    ending.add(pod);
    await moment().finally(() => ending.delete(pod));
    changedAt.set(namespace, Date.now());
  }
  const refusals = watchRefusals(cluster);
  const stops = [
    startKubelet(cluster, note, beforeEnd, (pod) => (startsSlowly?.(pod) ? beforeEnd(pod) : undefined)),
    watch(cluster, '/api/v1/resourcequotas', note),
    refusals.stop,
    watch(
      cluster,
      `/api/v1/namespaces/${markerNamespace}/events?fieldSelector=reason=SuccessfulCreate`,
      (_type, event) => void reported.add(event.involvedObject.name.split('-')[0]),
    ),
  ];
  const lastChangeIn = (namespace: string) =>
    [...ending].some((pod) => pod.namespace === namespace) ? Date.now() : (changedAt.get(namespace) ?? 0);

  return {
    refusals,
    moment,
    /** Returns once no Pod or quota in these namespaces has changed for a while, with the time of each one's last change. */
    async settle(namespaces: string[], quietMs = QUIET_MS) {
      for (let since = 0; Math.max(...namespaces.map(lastChangeIn)) >= since;) {
        since = Date.now();
        const marker = await drainQueues();
        // Events are sent in order, so the refusals so far come before the marker's own Event.
        const deadline = Date.now() + LONGEST_EVENT_MS;
        await eventually(() => reported.has(marker) || Date.now() > deadline);
        await sleep(quietMs);
      }
      return lastChangeIn;
    },
    stop() {
      isStopped = true;
      for (const stop of stops) stop();
    },
  };
}
