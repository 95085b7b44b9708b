import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import type { Path } from '../../src/base/path.ts';
import { chartIn } from '../../src/manifests/render/chart.ts';
import { tracePiped, traceRendered } from '../../src/manifests/render/helm-output.ts';
import { KustomizeSources } from '../../src/manifests/render/kustomize-places.ts';
import { KUBECTL_YAML } from '../../src/yaml/dialects.ts';
import { parseDocuments } from '../../src/yaml/documents.ts';
import type { Random } from '../support/random.ts';
import { CASES } from './corpus.ts';
import { saved, written, type Input } from './input.ts';
import { garble, Mutator } from './mutate.ts';

const ACTIONS = [
  ['{{- if .Values.on }}', '{{- else }}', '{{- end }}', '{{ end -}}', '{{- range $a := .b }}', '{{- define "x" }}'],
  ['  {{- toYaml . | nindent 4 }}', '{{ include "x" . | indent 99999999999 }}', '{{/* a\nb */}}', '{{ "}}" }}', '{{'],
  ['{{ `', '{{/*', '{{- if .Capabilities.APIVersions.Has "apps/v1" }}', '{{ if .a }}b: 1{{ end }}', '---'],
].flat();
const SOURCES = [
  [...Array<string>(10).fill('shop/templates/a.yaml'), 'shop/templates/absent.yaml'],
  ['shop/charts/db/templates/a.yaml', 'shop/crds/a.yaml', 'shop/templates/../../a.yaml', 'shop/templates/.'],
].flat();
const CHART = { name: 'shop', dependencies: [{ name: 'sql', alias: 'db', repository: 'file://.' }] };
const mutator = new Mutator([CHART, CASES.map(({ object }) => object)]);

function templateOf(random: Random, rendered: string) {
  const lines = rendered.split('\n').flatMap((line) => {
    if (random.chance(0.1)) return [random.pick(ACTIONS), line];
    return random.chance(0.2) ? line.replace(/: .*/, ': {{ .Values.a | quote }}') : line;
  });
  return random.chance(0.3) ? garble(random, lines.join('\n')) : lines.join('\n');
}

/** A way into the value, which now and then leads to a field that is not there. */
function pathIn(random: Random, value: any): Path {
  if (typeof value !== 'object' || value === null || random.chance(0.1)) return random.pick([[], [], ['absent']]);
  const key = random.pick(Object.keys(value)) ?? '0';
  return [Array.isArray(value) ? Number(key) : key, ...pathIn(random, value[key])];
}

function assertWithin(line: number | undefined, text: string) {
  assert(line === undefined || (line >= 1 && line <= text.split(/\r\n?|\n/).length), `there is no line ${line}`);
}

/** What `helm template` prints, with its `# Source:` comments, and the chart that they lead to. */
export function helmInput(random: Random, folder: string): Input {
  const objects = random.several(1, 3, () => dump(random.pick(CASES).object));
  const template = templateOf(random, objects.join('---\n'));
  const output = objects.map((object) => `---\n# Source: ${random.pick(SOURCES)}\n${object}`).join('');
  const text = random.chance(0.5) ? garble(random, output) : output;
  const run = () => {
    mkdirSync(join(folder, 'templates'), { recursive: true });
    saved(folder, 'Chart.yaml', random.chance(0.3) ? written(random, [mutator.mutate(random, CHART)]) : dump(CHART));
    const templateFile = saved(folder, 'templates/a.yaml', template);
    const { documents } = parseDocuments(text, '-', KUBECTL_YAML);
    const traced = traceRendered(text, documents, chartIn(folder), folder);
    const places = traced.flatMap(({ value, placeOf, isApiVersionGuessed }) => {
      isApiVersionGuessed?.();
      return random.several(5, 5, () => placeOf(pathIn(random, value)));
    });
    for (const { file, line } of places) {
      assert(file.startsWith(folder), `${file} is outside the chart`);
      assertWithin(line, file === templateFile ? template : '');
    }
    // For a pipe, the chart is looked for in the whole working directory.
    if (random.chance(0.02)) assert.equal(tracePiped(text, documents).length, documents.length);
    return places.some(({ line }) => line !== undefined) ? 'traced' : 'untraced';
  };
  return { text: `${text}\n# The template\n${template}`, run };
}

/** The resource and the patch in which the fields of a built object are looked for. */
export function kustomizeInput(random: Random, folder: string): Input {
  const { object } = random.pick(CASES);
  const [resource, patch] = random.several(2, 2, () => written(random, [mutator.mutate(random, object)], 0.2));
  const run = () => {
    const origin = saved(folder, 'resource.yaml', resource!);
    const sources = new KustomizeSources([saved(folder, 'patch.yaml', patch!)]);
    const places = random.several(5, 5, () => sources.placeOf(object, origin, pathIn(random, object)));
    for (const { file, line } of places) assertWithin(line, file === origin ? resource! : patch!);
    return places.some(({ line }) => line !== undefined) ? 'traced' : 'untraced';
  };
  return { text: `${resource}\n# The patch\n${patch}`, run };
}
