import { expect, test } from 'vitest';
import { plimsoll } from './run.ts';

const deployment = (spec: string) => `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: ${spec}\n`;
const KUSTOMIZATION = 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n';

const files = {
  'base/kustomization.yaml': `${KUSTOMIZATION}resources: [web.yaml]`,
  'base/web.yaml': deployment('{template: {spec: {containers: [{name: app, image: app}]}}}'),
  'prod/kustomization.yml': `${KUSTOMIZATION}resources: [../base]
patches: [{path: ./count.yaml}, {patch: '[]'}]
patchesStrategicMerge: [a/size.yaml]`,
  'prod/count.yaml': deployment('{replicas: 5}'),
  'prod/a/size.yaml': deployment('{template: {spec: {containers: [{name: app, resources: {limits: {cpu: 500}}}]}}}'),
};

test('the patches of a kustomization are not judged as objects, and a note says so', () => {
  const { status, stdout } = plimsoll('check . --fail-on warn -o json', { files });
  expect(JSON.parse(stdout)).toMatchObject({
    errors: [],
    notes: [expect.stringContaining('kustomize build')],
    summary: { objects: 1, files: 1, ignoredFiles: 4 },
  });
  expect(status).toBe(0);
});

test('an overlay that holds only patches does not pass', () => {
  expect(plimsoll('check prod/', { files })).toEqual({
    status: 2,
    stdout: expect.stringContaining('kustomize build'),
    stderr: 'error: found no Kubernetes objects in prod/\n',
  });
});

test("a broken kustomization is an error, and Flux's kind of that name is an object", () => {
  const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {path: .}';
  const { stdout } = plimsoll('check . -o json', {
    files: { 'a/kustomization.yaml': 'patches: [', 'b/kustomization.yaml': flux },
  });
  expect(JSON.parse(stdout)).toMatchObject({ errors: [{ file: 'a/kustomization.yaml' }], summary: { objects: 1 } });
});

test.each([
  [deployment('{replicas: 5}'), '4:1: spec.template.spec.containers lists no container'],
  [deployment('{template: {}, spec: {containers: [{name: a}]}}'), '4:8: spec.template.spec.containers lists no'],
  ['apiVersion: v1\nkind: Pod\nspec: {containers: []}', '3:8: spec.containers lists no container'],
  [deployment('{template: 1}'), 'spec.template must be a map'],
])('a workload without containers is an error and no finding: %j', (input, error) => {
  const { status, stdout, stderr } = plimsoll('check - -o json', { input });
  expect(stderr).toContain(error);
  expect(JSON.parse(stdout).findings).toEqual([]);
  expect(status).toBe(2);
});
