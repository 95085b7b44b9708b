import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { toJsonSchema } from '../src/policy/json-schema.ts';
import { policySchema } from '../src/policy/schema.ts';
import { CHART, CHART_FILES, plainManifests } from './chart/manifests.ts';
import { flagReference } from './flag-reference.ts';
import { ruleReference } from './rule-reference.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** A generator gives undefined when a tool that it needs is missing, and has then said so. */
const GENERATORS: readonly { readonly file: string; readonly generate: () => string | undefined }[] = [
  { file: 'docs/rules.md', generate: ruleReference },
  { file: 'docs/flags.md', generate: flagReference },
  {
    file: 'docs/policy.schema.json',
    generate: () => JSON.stringify({ title: 'Plimsoll policy', ...toJsonSchema(policySchema) }),
  },
  ...Object.entries(CHART_FILES).map(([file, generate]) => ({ file: `${CHART}/${file}`, generate })),
  { file: 'deploy/plimsoll.yaml', generate: plainManifests },
];

const { values } = parseArgs({ options: { check: { type: 'boolean' }, root: { type: 'string', default: ROOT } } });

for (const { file, generate } of GENERATORS) {
  const target = join(values.root, file);
  const draft = generate();
  if (draft === undefined) continue;
  const text = await format(draft, { ...(await resolveConfig(join(ROOT, file))), filepath: file });
  if (existsSync(target) && readFileSync(target, 'utf8').replaceAll('\r\n', '\n') === text) continue;
  if (values.check) {
    console.error(`${file} is stale: run \`npm run generate\``);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, text);
    console.log(`Wrote ${file}`);
  }
}
