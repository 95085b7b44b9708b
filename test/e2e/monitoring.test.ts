import { expect, onTestFinished, test } from 'vitest';
import { findTool } from '../../scripts/tools.ts';
import { monitoring } from '../chart/monitoring.ts';
import { must, ref } from '../support/api-client.ts';
import { pod, sized } from '../support/objects.ts';
import { startPlimsoll } from '../support/plimsoll.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName } from '../support/test-cluster.ts';

const helm = findTool('helm3', 'helm4')!;
/** Prometheus adds these as it scrapes. */
const TARGET_LABELS = ['job', 'namespace', 'instance'];

/** The metrics of a query, and the labels that it matches or groups them by, which the scrape does not have. */
function missingFrom(scrape: string, query: string) {
  const grouped = [...query.matchAll(/\b(?:by|on) \((.*?)\)/g)].flatMap(([, labels]) => labels!.split(', '));
  const selectors = [...query.matchAll(/(\w+)\{(.*?)\}/g)];
  return selectors.flatMap(([, metric, matchers]) => {
    const series = scrape.split('\n').filter((line) => line.split(/[{ ]/)[0] === metric);
    if (series.length === 0) return [metric!];
    const labels = [...grouped, ...[...matchers!.matchAll(/(\w+)[=!]/g)].map(([, label]) => label!)];
    const values = [...matchers!.matchAll(/(\w+)="[^"]*"/g)].filter(([, label]) => !TARGET_LABELS.includes(label!));
    const wanted = [
      ...labels.filter((label) => !TARGET_LABELS.includes(label)).map((label) => `${label}="`),
      ...values.map(([pair]) => pair),
    ];
    return wanted
      .filter((one) => !series.some((line) => line.includes(`{${one}`) || line.includes(`,${one}`)))
      .map((one) => `${metric} ${one}`);
  });
}

/** A configuration that intercepts nothing, since some metrics exist only while Plimsoll keeps a caBundle. */
async function managedBundle() {
  const name = uniqueName('monitoring');
  const webhook = {
    name: 'idle.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: cluster.access.server },
  };
  const configuration = {
    ...ref('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', undefined, name),
    webhooks: [webhook],
  };
  await must(cluster.api.create(configuration));
  return { configuration, args: ['--webhook-config', name, '--ca-file', cluster.access.certFile] };
}

describeCluster('the alert rules and the dashboard', () => {
  test.skipIf(!helm)('use only metrics and labels that Plimsoll and the API server export', async () => {
    const exceptions = [{ rules: ['memory-limit'], names: ['web'], reason: 'Being sized' }];
    const { configuration, args } = await managedBundle();
    onTestFinished(async () => {
      await cluster.api.delete(configuration);
    });
    const policy = { exceptions, rules: { 'qos-class': { minimum: 'Guaranteed' } } };
    // It may read no cluster state, so that rules are skipped too.
    const resources = ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'];
    const { kubeconfig } = await cluster.limitedAccount([
      { apiGroups: ['admissionregistration.k8s.io'], resources, verbs: ['get', 'watch', 'patch'] },
    ]);
    const plimsoll = await startPlimsoll({ cluster, policy, args, kubeconfig });
    onTestFinished(() => plimsoll.stop());
    await plimsoll.register({ stages: ['validate'] });
    const namespace = await plimsoll.newNamespace();
    await plimsoll.cover(namespace);
    const send = () => cluster.api.create(pod(sized(), { namespace }), { dryRun: true });
    await send();
    const ours = await plimsoll.metrics();

    await plimsoll.daemon.stop();
    await send();
    await plimsoll.unregister();
    await plimsoll.register({ stages: ['validate'], overrides: { failurePolicy: 'Ignore' } });
    await plimsoll.cover(namespace);
    await send();
    const scrape = ours + (await cluster.kubectl(['get', '--raw', '/metrics'])).stdout;

    const { queries } = await monitoring(helm);
    expect([...new Set(queries.flatMap((query) => missingFrom(scrape, query)))]).toEqual([]);
    expect(missingFrom(scrape, 'sum by (team) (plimsoll_findings_total{action="refuse"}) + gone{}')).toHaveLength(3);
  });
});
