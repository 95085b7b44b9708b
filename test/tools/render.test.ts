import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { findTool } from '../../scripts/tools.ts';
import { CAPS, pod } from '../check/manifests.ts';
import { findBinaries, hasBinaries } from '../support/binaries.ts';
import { expectWalkThrough } from '../support/walk-through.ts';
import { folderWith } from '../yaml/folder.ts';

/** A repository, in which `check` finds only these programs. */
function repository(files: Record<string, string>, programs: Record<string, string>) {
  const [cwd, bin] = [folderWith(files), folderWith({})];
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));
  const run = (program: string, args: string[], input = '') =>
    spawnSync(program, args, { cwd, input, encoding: 'utf8', env: { PATH: bin, HOME: bin } });
  function check(args: string, input = '') {
    const { status, stdout, stderr } = run(process.execPath, [MAIN, 'check', '-o', 'json', ...args.split(' ')], input);
    const report = JSON.parse(stdout || '{}');
    const of = (id: string) => report.findings.filter(({ rule }: any) => rule === id);
    return { status, stderr, report, of };
  }
  const textAt = ({ file, line }: any) => readFileSync(join(cwd, file), 'utf8').split('\n')[line - 1]?.trim();
  return { cwd, run, check, textAt };
}

const chart = (name: string, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;
const slip = (name: string) => pod('limits: {memory: 5m}', name);
const budget = (test: string, then: string, otherwise: string) => `{{- if ${test} }}
apiVersion: ${then}
{{- else }}
apiVersion: ${otherwise}
{{- end }}
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
`;

describe.each(['helm3', 'helm4'] as const)('with %s', (tool) => {
  const helm = findTool(tool);
  const withHelm = (files: Record<string, string>) => repository(files, { helm: helm! });
  const it = test.skipIf(helm === undefined);

  it("findings point at the lines of Helm's own scaffold, rendered or piped", () => {
    const { run, check, textAt } = withHelm({
      'a,b.yaml': 'resources: {limits: {memory: 1m}}',
      'b.yaml': 'replicaCount: 2',
    });
    run('helm', ['create', 'web']);
    const piped = run('helm', ['template', 'web', 'web', '--skip-tests', '-f', '"a,b.yaml"', '-f', 'b.yaml']).stdout;
    const rendered = check('--render . --values a,b.yaml --values b.yaml');
    expect(check('-', piped).report.findings).toEqual(rendered.report.findings);
    expect(rendered.of('resource-units')).toMatchObject([{ name: 'web', file: 'web/templates/deployment.yaml' }]);
    expect(rendered.of('resource-units').map(textAt)).toEqual(['resources:']);
    expect(rendered.of('probe-liveness').map(textAt)).toEqual(['livenessProbe:']);
    expect(rendered.of('replica-spread').map(textAt)).toEqual(['spec:']);
  });

  it('a subchart is found by its alias, and one in an archive points at Chart.yaml', () => {
    const dependencies = 'dependencies: [{name: redis, alias: cache, version: 1.0.0}, {name: db, version: 1.0.0}]';
    const { cwd, run, check } = withHelm({
      'c/Chart.yaml': chart('shop', dependencies),
      'c/charts/vendored/Chart.yaml': chart('redis'),
      'c/charts/vendored/templates/a.yaml': slip('cache'),
      'db/Chart.yaml': chart('db'),
      'db/templates/a.yaml': slip('db'),
      'lib/Chart.yaml': chart('lib', 'type: library'),
    });
    run('helm', ['package', 'db', '-d', 'c/charts']);
    rmSync(join(cwd, 'db'), { recursive: true });
    for (const { of, status } of [check('--render .'), check('-', run('helm', ['template', 'c']).stdout)]) {
      expect(of('resource-units')).toMatchObject([
        { file: 'c/charts/vendored/templates/a.yaml', line: 10 },
        { file: 'c/Chart.yaml', renderedFrom: 'shop/charts/db/templates/a.yaml' },
      ]);
      expect(status).toBe(0);
    }
    expect(check('--render c/charts/db-1.0.0.tgz').of('resource-units')).toMatchObject([
      { file: 'c/charts/db-1.0.0.tgz' },
    ]);
  });

  it('a chart that tests .Capabilities is not denied, and one that names a removed API is', () => {
    const has = (api: string) => `.Capabilities.APIVersions.Has "${api}"`;
    const { run, check } = withHelm({
      'kind/Chart.yaml': chart('kind'),
      'kind/templates/a.yaml': budget(has('policy/v1/PodDisruptionBudget'), 'policy/v1', 'policy/v1beta1'),
      'beta/Chart.yaml': chart('beta'),
      'beta/templates/a.yaml': budget(has('policy/v1beta1'), 'policy/v1beta1', 'policy/v1'),
      'old/Chart.yaml': chart('old'),
      'old/templates/a.yaml': `${budget('true', 'policy/v1beta1', 'policy/v1')}# Its Pods drop all capabilities.`,
    });
    const actions = (args: string, input = '') =>
      check(args, input)
        .of('removed-api')
        .map(({ action }: any) => action);
    expect(actions('--render kind')).toEqual([]);
    expect(actions('--render kind --kubernetes-version 1.20')).toEqual(['warn']);
    expect(actions('-', run('helm', ['template', 'kind']).stdout)).toEqual(['warn']);
    expect(actions('--render beta')).toEqual(['warn']);
    expect(actions('--render old/Chart.yaml')).toEqual(['deny']);
    expect(actions('-', run('helm', ['template', 'old']).stdout)).toEqual(['deny']);
  });

  it('nor is one that tests .Capabilities in an archive or in a named template', () => {
    const asks = '.Capabilities.APIVersions.Has "policy/v1beta1"';
    const { run, check } = withHelm({
      'c/Chart.yaml': chart('shop'),
      'db/Chart.yaml': chart('db'),
      'db/templates/_a.tpl': `{{ define "isOld" }}{{ if ${asks} }}yes{{ end }}{{ end }}`,
      'db/templates/a.yaml': budget('include "isOld" .', 'policy/v1beta1', 'policy/v1'),
      'db/templates/b.yaml': 'apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: old}',
    });
    run('helm', ['package', 'db', '-d', 'c/charts']);
    for (const path of ['db', 'c', 'c/charts/db-1.0.0.tgz']) {
      expect(check(`--render ${path}`).of('removed-api'), path).toMatchObject([
        { kind: 'PodDisruptionBudget', action: 'warn' },
        { kind: 'Ingress', action: 'deny' },
      ]);
    }
  });

  it('a hook that runs before the install has the whole quota, and one after it has not', () => {
    const hook = `apiVersion: batch/v1
kind: Job
metadata: {name: x, annotations: {helm.sh/hook: {{ .Values.hook }} }}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, resources: {limits: {memory: 600Mi}}}]}}}`;
    const { check } = withHelm({
      'c/Chart.yaml': chart('shop'),
      'c/templates/hook.yaml': hook,
      'c/templates/web.yaml': pod('limits: {memory: 500Mi}'),
      'quota.yaml': 'apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q}\nspec: {hard: {limits.memory: 1Gi}}',
    });
    const overQuota = (when: string) => check(`--render c --state quota.yaml --set hook=${when}`).of('quota-fit');
    expect(overQuota('pre-install')).toEqual([]);
    expect(overQuota('post-install')).toMatchObject([{ kind: 'Job', action: 'deny' }]);
  });

  it('the chart gets the namespace, version, release, values and the CRDs of the state', () => {
    const name =
      '{{ .Release.Namespace }}-{{ .Release.Name }}-{{ .Capabilities.KubeVersion.Minor }}-{{ .Values.a }}-{{ .Capabilities.APIVersions.Has "a.io/v1/A" }}';
    const { check } = withHelm({
      'c/Chart.yaml': chart('shop'),
      'c/templates/a.yaml': slip(name),
      'crd.yaml': `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.a.io},
        spec: {group: a.io, names: {kind: A}, versions: [{name: v1, served: true}]}}`,
    });
    const { of } = check(
      '--render c -n prod --release-name r --kubernetes-version 1.31 --set a=$(b);c --state crd.yaml',
    );
    expect(of('resource-units')).toMatchObject([{ namespace: 'prod', name: 'prod-r-31-$(b);c-true' }]);
  });

  it('examples/render prints what its README shows', () => {
    expectWalkThrough('render', `${dirname(helm!)}${delimiter}${process.env.PATH}`);
  });

  it('a failed render exits 2 with the cause, and the rest is still checked', () => {
    const { check } = withHelm({
      'c/Chart.yaml': chart('shop'),
      'c/templates/a.yaml': '{{ required "give a tag" .Values.tag }}',
      'web.yaml': slip('web'),
    });
    const { status, stderr, of } = check('--render .');
    expect(stderr).toMatch(/^error: c\/Chart.yaml: helm template failed: .*templates\/a.yaml:1.*give a tag/);
    expect([status, of('resource-units').length]).toEqual([2, 1]);
    expect(check('--render c --values absent.yaml')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('absent.yaml'),
    });
  });
});

const OVERLAYS = {
  'base/kustomization.yaml': 'resources: [web.yaml, caps.yaml]',
  'base/web.yaml': pod('limits: {memory: 2Gi}'),
  'base/caps.yaml': CAPS,
  'dev/kustomization.yaml': 'resources: [../base]\npatches: [{path: caps.yaml}]',
  'dev/caps.yaml': CAPS.replace('1Gi', '4Gi'),
  'prod/kustomization.yaml': 'resources: [../base]\ncomponents: [../proxy]',
  'proxy/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: a.yaml}]',
  'proxy/a.yaml': pod('limits: {memory: 3Gi}').replace('name: app', 'name: proxy'),
};

describe.each([
  ['kustomize', findTool('kustomize')],
  ['kubectl', (await hasBinaries()) ? (await findBinaries()).kubectl : undefined],
])('with only %s', (name, path) => {
  const it = test.skipIf(path === undefined);

  it('each overlay is judged by itself, and findings point at the base or the patch', () => {
    const { check, textAt } = repository(OVERLAYS, { [name]: path! });
    const { of, status, report } = check('--render .');
    expect(of('limit-range')).toMatchObject([
      { file: 'proxy/a.yaml', renderedFrom: 'prod' },
      { file: 'base/web.yaml', renderedFrom: 'prod' },
    ]);
    expect(of('limit-range').map(textAt)).toEqual(['limits: {memory: 3Gi}', 'limits: {memory: 2Gi}']);
    expect([status, report.summary.objects]).toEqual([1, 4]);
    expect(check('--render dev').status).toBe(0);
  });

  it('a value from an inline patch has no line, and a failed build exits 2', () => {
    const patch = '[{"op": "replace", "path": "/spec/containers/0/resources/limits/memory", "value": "9Gi"}]';
    const { check } = repository(
      {
        ...OVERLAYS,
        'prod/kustomization.yaml': `resources: [../base]\nnamePrefix: p-\npatches: [{target: {kind: Pod}, patch: '${patch}'}]`,
        'dev/kustomization.yaml': 'resources: [absent.yaml]',
      },
      { [name]: path! },
    );
    const [finding] = check('--render prod').of('limit-range');
    expect([finding.name, finding.file, finding.line]).toEqual(['p-web', 'base/web.yaml', undefined]);
    expect(check('--render dev')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^error: dev\/kustomization.yaml: .* failed: .*absent.yaml/),
    });
  });
});

test('a missing tool, and values without a chart, exit 2', () => {
  const { check } = repository({ ...OVERLAYS, 'c/Chart.yaml': chart('shop') }, {});
  expect(check('--render c prod')).toMatchObject({
    status: 2,
    stderr: `error: c/Chart.yaml: --render needs helm, which is not on PATH
error: prod/kustomization.yaml: --render needs kustomize or kubectl, which is not on PATH\n`,
  });
  expect(check('--render base/web.yaml --values a.yaml')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no chart'),
  });
  expect(check('c --values a.yaml')).toMatchObject({ status: 2, stderr: expect.stringContaining('needs --render') });
});
