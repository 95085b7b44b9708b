import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../../support/processes.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import type { Stage } from './stage.ts';

const FLAGS = ['--ignore-daemonsets', '--delete-emptydir-data', '--force'];

async function isRefused({ api }: TestCluster, namespace: string, name: string) {
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } };
  const path = `/api/v1/namespaces/${namespace}/pods/${name}/eviction`;
  return [429, 500].includes((await api.request('POST', path, eviction, { dryRun: true })).status);
}

/**
 * Runs the real `kubectl drain`. It hangs if the cluster has settled and the API server refuses every eviction that
 * kubectl is still asking for. It also counts as hung where it gives up on a Pod under two budgets.
 */
export async function kubectlDrain(cluster: TestCluster, stage: Stage, namespace: string, args: string[]) {
  const { kubectl, kubeconfig, folder } = cluster.access;
  const access = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, 'kubectl')}`];
  const drain = startDaemon(kubectl, [...access, 'drain', ...args, ...FLAGS]);
  const asked = new Set<string>();
  createInterface({ input: drain.child.stdout }).on('line', (line) => {
    const [, evicting, evicted] = /^(?:evicting pod \S+\/(\S+)|pod\/(\S+) evicted)$/.exec(line) ?? [];
    if (evicting) asked.add(evicting);
    if (evicted) asked.delete(evicted);
  });
  try {
    while (!drain.died.aborted) {
      await Promise.race([drain.exited, sleep(1500)]);
      await stage.settle();
      const [seen, names] = [stage.changes, [...asked]];
      const refusals = await Promise.all(names.map((name) => isRefused(cluster, namespace, name)));
      if (names.length > 0 && refusals.every(Boolean) && stage.changes === seen) return 'hangs';
    }
    await stage.settle();
    if ((await drain.exited) === 0) return 'finishes';
    if (drain.tail().includes('more than one PodDisruptionBudget')) return 'hangs';
    throw new Error(`kubectl drain failed: ${drain.tail()}`);
  } finally {
    await drain.stop();
  }
}
