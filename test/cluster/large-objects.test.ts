import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { parseQuantity } from '../../src/kube/core/quantity.ts';
import { eventually } from '../support/eventually.ts';
import { freePorts, startDaemon } from '../support/processes.ts';
import { writeKubeconfig } from '../support/test-cluster.ts';
import { folderWith } from '../yaml/folder.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const [SECRET, CONFIG] = ['s'.repeat(6500), 'c'.repeat(1_000_000)];

/** 97 MB of Secrets, whose content kubectl has copied into their metadata, and 250 MB of ConfigMaps. */
const HEAVY = {
  secrets: { count: 15_000, rest: Buffer.from(`,"annotations":{"${LAST_APPLIED}":"${SECRET}"}}}`) },
  configmaps: { count: 250, rest: Buffer.from(`},"data":{"file":"${CONFIG}"}}`) },
};

/** Ends the first watch of each heavy kind with a 410, so that it is listed twice. */
async function heavyCluster() {
  const seen = { secretForms: new Set<string | undefined>(), watches: { secrets: 0, configmaps: 0 } };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://mock');
    const resource = pathname.split('/').at(-1)!;
    const { count = 0, rest } = HEAVY[resource] ?? {};
    if (resource === 'secrets') seen.secretForms.add(request.headers.accept?.split(';')[1]);
    if (searchParams.has('watch')) {
      if (count === 0 || ++seen.watches[resource] > 1) return response.flushHeaders();
      return void response.end(JSON.stringify({ type: 'ERROR', object: { code: 410 } }));
    }
    const from = Number(searchParams.get('continue'));
    const to = Math.min(count, from + Number(searchParams.get('limit') ?? count));
    const parts = [Buffer.from(`{"metadata":{"resourceVersion":"1","continue":"${to < count ? to : ''}"},"items":[`)];
    for (let index = from; index < to; index++) {
      const start = `{"metadata":{"namespace":"team-${index % 50}","name":"object-${index}"`;
      parts.push(Buffer.from(index > from ? `,${start}` : start), rest);
    }
    response.end(Buffer.concat([...parts, Buffer.from(']}')]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { seen, kubeconfig: writeKubeconfig(join(folderWith({}), 'config'), { server: url, token: 'token', ca: '' }) };
}

test.runIf(process.platform === 'linux')(
  "listing and relisting many Secrets and large ConfigMaps stays inside the chart's memory limit",
  { timeout: 120_000 },
  async () => {
    const { seen, kubeconfig } = await heavyCluster();
    const [port, opsPort] = await freePorts(2);
    const flags = [`--kubeconfig=${kubeconfig}`, '--host=127.0.0.1', `--port=${port}`, `--ops-port=${opsPort}`];
    const daemon = startDaemon(process.execPath, [MAIN, 'serve', '--read-secret-names', ...flags]);
    onTestFinished(() => daemon.stop());
    daemon.child.stdout.resume();
    const relisted = () => Object.values(seen.watches).every((watches) => watches > 1);
    await eventually(relisted, { signal: daemon.died, timeoutMs: 100_000 });

    const metrics = await (await fetch(`http://127.0.0.1:${opsPort}/metrics`)).text();
    expect(metrics).toMatch(/objects\{kind="Secret"\} 15000\n/);
    expect(metrics).toMatch(/objects\{kind="ConfigMap"\} 250\n/);
    expect(seen.secretForms).toEqual(new Set(['as=PartialObjectMetadataList', 'as=PartialObjectMetadata']));

    const values: any = load(readFileSync(new URL('../../charts/plimsoll/values.yaml', import.meta.url), 'utf8'));
    const limit = Number(parseQuantity(values.resources.limits.memory)! / 1000n);
    const peak = Number(/VmHWM:\s*(\d+) kB/.exec(readFileSync(`/proc/${daemon.child.pid}/status`, 'utf8'))![1]) * 1024;
    expect(peak).toBeLessThan(limit);
  },
);
