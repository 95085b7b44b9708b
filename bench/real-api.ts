import { must, ref } from '../test/support/api-client.ts';
import { startControlPlane } from '../test/support/control-plane.ts';
import { startPlimsoll } from '../test/support/plimsoll.ts';
import { defined } from './defined.ts';
import { percentile } from './load.ts';
import { printTable } from './measure.ts';
import type { Pod } from './reviews.ts';

const PODS = 400;
const WARM_UP = 100;

/** Creates Pods in turn in a namespace that the webhooks cover and in one that they do not. */
export async function api(): Promise<void> {
  const cluster = await startControlPlane();
  const plimsoll = await startPlimsoll({ cluster });
  await plimsoll.register();
  const namespaces = [await cluster.newNamespace(), await plimsoll.newNamespace()];
  const samples = namespaces.map((): number[] => []);
  // The gate keeps the scheduler from competing for the cores.
  const spec = { containers: [{ name: 'app', image: 'app' }], schedulingGates: [{ name: 'plimsoll.dev/bench' }] };
  for (let count = -WARM_UP; count < PODS; count++) {
    for (const [index, namespace] of namespaces.entries()) {
      const sentAt = performance.now();
      const pod = (await must(
        cluster.api.create({ ...ref('v1', 'Pod', namespace, `pod-${count + WARM_UP}`), spec }),
      )) as Pod;
      if (count >= 0) defined(samples[index]).push(performance.now() - sentAt);
      if ('requests' in defined(pod.spec.containers[0]).resources !== (index === 1))
        throw new Error('the wrong Pod was patched');
    }
  }
  const [without, covered] = samples.map((one) => [percentile(one, 0.5), percentile(one, 0.99)]) as [
    number[],
    number[],
  ];
  const rows = [
    ['without', ...without],
    ['with Plimsoll', ...covered],
    ['added', ...covered.map((ms, index) => ms - defined(without[index]))],
  ];
  printTable('Creating a Pod through the real API server', ['', 'p50 ms', 'p99 ms'], rows);
  await plimsoll.stop();
  await cluster.stop();
}
