import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../scripts/bundle.ts';
import { findTool } from '../../scripts/tools.ts';
import { formatPath, type Path } from '../../src/base/path.ts';
import { parsePolicy } from '../../src/policy-file/load.ts';
import { policySchema } from '../../src/policy/schema.ts';
import { run } from '../support/processes.ts';
import { CHART, EVERYTHING, render, template } from './render.ts';

const [helm3, helm4, shellcheck] = [findTool('helm3')!, findTool('helm4')!, findTool('shellcheck')!];

describe.each([
  ['Helm 3', helm3],
  ['Helm 4', helm4],
])('%s', (_, helm) => {
  test.skipIf(!helm).each([
    [{ replicas: 3 }, 'replicas'],
    [{ image: { tags: 'v1' } }, 'tags'],
    [{ failurePolicy: 'fail' }, 'failurePolicy'],
    [{ port: 443 }, 'port'],
    [{ extraExcludedNamespaces: ['team-*'] }, 'extraExcludedNamespaces'],
    [{ policy: { rules: { 'qos-clas': { mode: 'warn' } } } }, 'qos-clas'],
    [{ policy: { overrides: [{ namespaces: ['a'], rules: { 'qos-class': { minimun: 'x' } } }] } }, 'minimun'],
    [{ networkPolicy: null }, "missing property 'networkPolicy'"],
    [{ certificates: { source: 'cert-manager', self: { overlapSeconds: 0 } } }, 'overlapSeconds would be ignored'],
    [{ hostNetwork: true, port: 10250 }, 'port is 10250, which the kubelet holds'],
    [{ port: 8080 }, 'port and opsPort are both 8080'],
    [{ certificates: { source: 'secret' } }, 'certificates.secret.name'],
    [{ certificates: { secret: { name: 'mine' } } }, 'certificates.source=secret'],
  ])('refuses %j and names the key', async (values, named) => {
    expect(await template(helm, values)).toMatchObject({ code: 1, stderr: expect.stringContaining(named) });
  });

  test.skipIf(!helm)('refuses a policy with which no Pod would start, naming each place', async () => {
    const waiver = { rules: ['qos-class'], reason: 'sized later' };
    const having = (operator: string, values?: string[]) => ({
      selector: { matchExpressions: [{ key: 'a', operator, values }] },
      rules: {},
    });
    const policy = {
      rules: { 'limit-range': { max: { memory: '2GB', cpu: -1 } }, 'resource-defaults': { limits: { memory: '1gi' } } },
      overrides: [{ rules: {} }, having('In'), having('Exists', ['b'])],
      exceptions: [waiver, { ...waiver, selector: { matchLabels: { a: 'b' } } }],
    };
    const { stderr } = await template(helm, { policy });
    const places = 'max/memory max/cpu limits/memory overrides/0 overrides/1 overrides/2 exceptions/0 exceptions/1';
    for (const place of places.split(' ')) expect(stderr).toContain(place);
  });

  test.skipIf(!helm)(
    'takes each way to write a quantity, a selector, off, and labels that are left blank',
    async () => {
      const quantities = ['none', '1.5Gi', '.5', '5.', '+1', '1e3', '500m', '1k', 0, 0.5];
      const matchExpressions = [
        { key: 'a', operator: 'NotIn', values: ['b'] },
        { key: 'c', operator: 'Exists' },
      ];
      const policy = {
        overrides: quantities.map((memory) => ({
          selector: { matchExpressions },
          rules: { 'limit-range': { min: { memory } } },
        })),
        exceptions: [
          { rules: ['qos-class'], reason: 'legacy', namespaces: ['a'], selector: { matchLabels: { a: 'b' } } },
        ],
      };
      const labelled = { enabled: true, labels: null };
      const values = {
        policy,
        commonLabels: null,
        podLabels: null,
        extraEnv: null,
        serviceMonitor: labelled,
        alerts: labelled,
        dashboard: labelled,
      };
      const { objects } = await render(helm, values, '--set=policy.rules.qos-class.mode=off,replicaCount=3');
      const { data } = objects.find(({ metadata }) => metadata.name === 'plimsoll-policy');
      expect(() => parsePolicy(data['policy.yaml'], 'policy.yaml')).not.toThrow();
    },
  );

  test.skipIf(!helm)('finds the same contradictions in a policy as the server', async () => {
    const amounts = [
      '1Gi',
      '1024Mi',
      '1G',
      1_073_741_825,
      '1e3',
      '1k',
      '.5',
      '500m',
      0.1,
      '100m',
      '100001u',
      ' +2. ',
      0,
      '1Ei',
      '1E',
      '1e999',
      'none',
    ];
    const layers = [
      ...amounts.flatMap((min) =>
        amounts.map((max) => ({ 'limit-range': { min: { memory: min }, max: { memory: max } } })),
      ),
      ...[0.5, '999m', 1, '1000m'].map((cpu) => ({ 'limit-range': { maxLimitRequestRatio: { cpu } } })),
      ...[{ cpu: 2 }, { cpu: 1 }, { memory: '9Gi' }].flatMap((requests) =>
        [undefined, {}, { cpu: 'none' }, { memory: '1Gi' }].map((limits) => ({
          'resource-defaults': { requests, limits },
        })),
      ),
    ].filter((layer) => !JSON.stringify(layer).includes('"min":{"memory":"1e999"}'));
    const policy = {
      rules: { 'resource-defaults': { limits: { cpu: 1 } } },
      overrides: layers.map((rules) => ({ namespaces: ['a'], rules })),
    };
    const placesIn = (text: string) => text.match(/overrides\[\d+\]\.rules[\w.-]+/g)?.toSorted();
    const { error } = policySchema.safeParse(JSON.parse(JSON.stringify(policy)));
    const expected = placesIn(error!.issues.map(({ path }) => formatPath(path as Path)).join('\n'));
    expect(expected!.length).toBeGreaterThan(100);
    expect(placesIn((await template(helm, { policy })).stderr)).toEqual(expected);
  });

  test.skipIf(!helm)('lets extraEnv replace the options of Node', async () => {
    const extraEnv = [{ name: 'NODE_OPTIONS', value: '--max-old-space-size=900' }];
    const { env } = (await render(helm, { extraEnv })).pod.containers[0];
    expect(env.filter(({ name }: any) => name === 'NODE_OPTIONS')).toEqual(extraEnv);
  });

  test.skipIf(!helm)('refuses the default namespace unless asked for', async () => {
    expect((await template(helm, {}, '--namespace=default')).stderr).toContain('allowDefaultNamespace');
    expect((await template(helm, { allowDefaultNamespace: true }, '--namespace=default')).code).toBe(0);
  });

  test.skipIf(!helm)('finds nothing to lint', async () => {
    const { code, stdout } = await run(helm, ['lint', '--strict', '--namespace=guard', CHART]);
    expect(code, stdout).toBe(0);
  });
});

test.skipIf(!helm3 || !helm4)('Helm 3 and 4 render the same objects', async () => {
  const [older, newer] = await Promise.all([render(helm3, EVERYTHING), render(helm4, EVERYTHING)]);
  expect(new Set(older.objects)).toEqual(new Set(newer.objects));
});

test.skipIf(!shellcheck)('the script for kind and minikube passes ShellCheck, and explains its use', async () => {
  const script = join(ROOT, 'deploy/install-local.sh');
  expect(await run(shellcheck, [script])).toMatchObject({ code: 0, stdout: '' });
  expect(await run(script, ['k3s'])).toMatchObject({ code: 2, stderr: expect.stringContaining('kind|minikube') });
});

// Helm 3 renders the notes only with a cluster.
test.skipIf(!helm4)('the notes warn of NetworkPolicy peers that restrict nothing', async () => {
  const notes = async (enabled: boolean) => {
    const input = JSON.stringify({ networkPolicy: { enabled, webhookFrom: [{ ipBlock: { cidr: '10.0.0.0/28' } }] } });
    const args = ['install', 'plimsoll', CHART, '--namespace=guard', '--values=-', '--dry-run=client'];
    return (await run(helm4, args, { input })).stdout.split('\nNOTES:\n')[1];
  };
  expect(await notes(false)).toContain('WARNING: networkPolicy.webhookFrom restricts nothing');
  expect(await notes(true)).not.toContain('WARNING');
});
