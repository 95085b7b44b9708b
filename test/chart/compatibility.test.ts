import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findTool } from '../../scripts/tools.ts';
import { run } from '../support/processes.ts';
import { folderWith } from '../yaml/folder.ts';
import { CHART, render } from './render.ts';

const RELEASE = join(import.meta.dirname, '../fixtures/releases/0.1.0');
const VALUES = join(RELEASE, 'values.yaml');
const helm = findTool('helm3', 'helm4');

describe.skipIf(!helm)('the values of 0.1.0', () => {
  test('give every object that 0.1.0 had', async () => {
    const { objects } = await render(helm!, {}, `--values=${VALUES}`);
    expect(objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual(
      expect.arrayContaining(JSON.parse(readFileSync(join(RELEASE, 'names.json'), 'utf8')).objects),
    );
  });

  test('give the same without the defaults of later values, as under --reuse-values', async () => {
    const chart = folderWith({});
    cpSync(CHART, chart, { recursive: true });
    cpSync(VALUES, join(chart, 'values.yaml'));
    const { text } = await render(helm!, {}, `--values=${VALUES}`);
    const reused = await run(helm!, ['template', 'plimsoll', chart, '--namespace=guard']);
    expect(reused).toMatchObject({ code: 0, stdout: text });
  });
});
