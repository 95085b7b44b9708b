import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { must, ref } from '../support/api-client.ts';
import { startPlimsoll } from '../support/plimsoll.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { folderWith } from '../yaml/folder.ts';

const verify = (namespace: string, ...args: string[]) =>
  run(process.execPath, [MAIN, 'verify', `--kubeconfig=${cluster.access.kubeconfig}`, '-n', namespace, ...args]);

async function started(policy: object, registration = {}) {
  const plimsoll = await startPlimsoll({ cluster, policy });
  onTestFinished(() => plimsoll.stop());
  await plimsoll.register(registration);
  return { plimsoll, namespace: await plimsoll.newNamespace() };
}

describeCluster('verify', () => {
  test('passes in a trial run, stores nothing, and notices when an ignored webhook is gone', async () => {
    const { plimsoll, namespace } = await started({ maxMode: 'audit' }, { overrides: { failurePolicy: 'Ignore' } });
    expect(await verify(namespace, '--policy', plimsoll.policyFile)).toMatchObject({ code: 0, stderr: '' });
    expect((await must(cluster.api.list(ref('v1', 'Pod', namespace)))).items).toEqual([]);

    const metadata = { namespace, name: 'real', annotations: { 'plimsoll.dev/verify': 'true' } };
    const spec = { containers: [{ name: 'app', image: 'app' }] };
    const stored = await cluster.api.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec });
    expect(stored).toMatchObject({ ok: true, warnings: [] });

    await plimsoll.daemon.stop();
    const { code, stdout } = await verify(namespace, '--timeout=0');
    expect(stdout).toMatch(/^FAILED: .* did not reach Plimsoll at \/mutate or \/validate[^]*port=10250/);
    expect(code).toBe(1);
  });

  test('passes when the policy denies its Pod, but not when another policy is in force', async () => {
    const { plimsoll, namespace } = await started({ rules: { 'qos-class': { minimum: 'Guaranteed' } } });
    expect((await verify(namespace)).code).toBe(0);
    await expect.poll(() => plimsoll.admissions().some(({ allowed }) => !allowed)).toBe(true);

    const other = join(folderWith({ 'policy.yaml': 'maxMode: warn' }), 'policy.yaml');
    const stale = await verify(namespace, '--timeout=0', '--policy', other);
    expect(stale).toMatchObject({ code: 1, stdout: expect.stringContaining('the policy in force is') });
  });

  test('finds the cluster as kubectl does', async () => {
    const { namespace } = await started({});
    const env = { ...process.env, KUBECONFIG: cluster.access.kubeconfig };
    const found = await run(process.execPath, [MAIN, 'verify', '-n', namespace], { env });
    expect(found).toMatchObject({ code: 0, stderr: '' });
    const other = await verify(namespace, '--context=elsewhere');
    expect(other).toMatchObject({ code: 2, stderr: expect.stringContaining('"elsewhere"') });
  });

  test("names the stage that is missing, and quotes the API server's refusal", async () => {
    const { namespace } = await started({}, { stages: ['mutate'] });
    expect((await verify(namespace, '--timeout=0')).stdout).toContain('did not reach Plimsoll at /validate.');
    expect((await verify('no-such', '--timeout=0')).stdout).toContain('namespaces "no-such" not found');
  });
});
