import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/bundle.ts';
import { folderWith } from '../yaml/folder.ts';

const generate = (...args: string[]) =>
  spawnSync(process.execPath, ['--import', 'tsx', 'scripts/generate.ts', ...args], { cwd: ROOT, encoding: 'utf8' });

test('--check fails on a stale file, which generating repairs', () => {
  const root = folderWith({ 'docs/rules.md': 'old' });
  expect(generate('--root', root, '--check')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('docs/rules.md is stale'),
  });
  expect(generate('--root', root).status).toBe(0);
  expect(generate('--root', root, '--check').status).toBe(0);

  const schema = JSON.parse(readFileSync(join(root, 'docs/policy.schema.json'), 'utf8'));
  expect(schema.required).toBeUndefined();
  expect(schema.properties.rules.properties['qos-class'].additionalProperties).toBe(false);
  expect(readFileSync(join(root, 'docs/rules.md'), 'utf8')).toMatch(/## qos-class[^]*: \[qos-class\]/);
  const flags = readFileSync(join(root, 'docs/flags.md'), 'utf8').replace(/ +/g, ' ');
  expect(flags).toContain('| `--ops-port <port>` | `PLIMSOLL_OPS_PORT` | `8080` | The HTTP port');
  expect(flags).toContain('| `--host <address>` | `PLIMSOLL_HOST` | all interfaces | The address');
  expect(flags).toMatch(/## plan drain[^]*`--each`[^]*```sh\nplimsoll plan drain[^]*Exit codes[^]*## rules/);
});
