import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseManifests } from '../../src/manifests/load.ts';
import { chartIn } from '../../src/manifests/render/chart.ts';
import { traceRendered } from '../../src/manifests/render/helm-output.ts';
import { KUBECTL_YAML } from '../../src/yaml/dialects.ts';
import { parseDocuments } from '../../src/yaml/documents.ts';
import { TOO_BIG } from '../check/manifests.ts';
import { plimsoll } from '../cli/run.ts';
import { folderWith } from '../yaml/folder.ts';

const SOURCE = '---\n# Source: shop/templates/a.yaml\n';

function lineOf(template: string, rendered: string, path: string) {
  const folder = folderWith({ 'Chart.yaml': 'name: shop', 'templates/a.yaml': template });
  const output = SOURCE + rendered;
  const [document] = traceRendered(output, parseDocuments(output, '-', KUBECTL_YAML).documents, chartIn(folder), '-');
  const place = document!.placeOf(path.split('.').map((step) => (/\d/.test(step) ? Number(step) : step)));
  expect(place.file).toBe(join(folder, 'templates/a.yaml'));
  return place.line;
}

const AB = 'kind: Pod\nspec:\n  a: 1\n';
const LIST = 'kind: Pod\nspec:\n  - name: x\n    a: 1\n  - name: y\n    a: 1\n';

test.each([
  ['after a long comment', '{{/* a\n  a: 1\n*/}}\nkind: Pod\nspec:\n  a: {{ .a }}', AB, 'spec.a', 6],
  ['under a condition', 'kind: Pod\nspec:\n{{- if .a }}\n  a: {{ .a }}\n{{- end }}', AB, 'spec.a', 4],
  [
    'in the branch that fits',
    'kind: Pod\nspec:\n{{- if .a }}\n  a: 2\n{{- else }}\n  a: 1\n{{- end }}',
    AB,
    'spec.a',
    6,
  ],
  ['in the second item', LIST, LIST, 'spec.1.a', 6],
  ['in a loop', 'kind: Pod\nspec:\n{{- range .a }}\n  - name: {{ . }}\n    a: 1\n{{- end }}', LIST, 'spec.1.a', 5],
  ['before a trimmed insertion', `${AB}  b:\n  - {{ toYaml . | nindent 4 | trim }}`, AB, 'spec.a', 3],
  ['in the second document', `kind: Job\nspec:\n  a: 1\n---\n${AB}`, AB, 'spec.a', 7],
  ['from the values, at its parent', 'kind: Pod\nspec:\n  {{- toYaml .a | nindent 2 }}', AB, 'spec.a', 2],
  [
    'beside a definition',
    '{{- define "x" }}\n  a: 1\n{{- end }}\nkind: Pod\nspec: {{ .a | nindent 2 }}',
    AB,
    'spec.a',
    5,
  ],
])('a field %s has the line of its template', (_name, template, rendered, path, line) => {
  expect(lineOf(template, rendered, path)).toBe(line);
});

test.each([
  ['either branch', 'kind: Pod\nspec:\n{{- if .a }}\n  a: {{ .a }}\n{{- else }}\n  a: 1\n{{- end }}'],
  [
    'the values or a fallback',
    'kind: Pod\nspec:\n{{- with .a }}{{ toYaml . | nindent 2 }}{{ else }}\n  a: 1\n{{- end }}',
  ],
  ['either document', `${AB}---\n${AB}`],
  ['an included document', `{{ if .a }}\n{{ include "pod" . }}\n{{ else }}\n${AB}{{ end }}`],
])('a field that %s may have written has no line', (_name, template) => {
  expect(lineOf(template, AB, 'spec.a')).toBeUndefined();
});

test('a pipe from a chart that is not here names the template and no line, and other documents keep theirs', () => {
  const input = `${SOURCE}${TOO_BIG.replace('2Gi', '2m')}---\n${TOO_BIG.replace('2Gi', '3m').replace('web', 'api')}`;
  const { findings } = JSON.parse(plimsoll('check - -o json --rule resource-units', { input }).stdout);
  expect(findings.map(({ file, line }: any) => [file, line])).toEqual([
    ['shop/templates/a.yaml', undefined],
    ['<stdin>', 24],
  ]);
});

test('rendered output that is kept in a file is placed in that file', () => {
  const [manifest] = parseManifests(SOURCE + TOO_BIG, 'out.yaml').manifests;
  expect(manifest!.placeOf(['spec'])).toEqual({ file: 'out.yaml', line: 7, column: 1 });
});
