import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';

export const EXAMPLES = fileURLToPath(new URL('../../examples/', import.meta.url));
const CONSOLE_BLOCK = /^(```console\n)(.*?)(^```$)/gms;
const PROMPT = '$ ';
/** A command shows its progress after some seconds, which a busy machine would put into the output. */
const STILL_CLOCK = 'data:text/javascript,performance.now = () => 0';

/** A block as a terminal shows it today. Its commands share one shell, so `echo $?` tells the last exit code. */
export function replay(block: string, folder: string, PATH = process.env.PATH) {
  const commands = block.split('\n').filter((line) => line.startsWith(PROMPT));
  const script = [
    'exec 2>&1',
    'plimsoll() { "$NODE" --import "$STILL_CLOCK" "$MAIN" "$@"; }',
    'prompt() { status=$?; printf "%s\\n" "$1"; return $status; }',
    ...commands.flatMap((command, index) => [`prompt "\${${index + 1}}"`, command.slice(PROMPT.length)]),
  ].join('\n');
  const env = { PATH, NODE: process.execPath, MAIN, STILL_CLOCK, NO_COLOR: '1' };
  const { stdout, error } = spawnSync('sh', ['-c', script, 'sh', ...commands], { cwd: folder, env, encoding: 'utf8' });
  if (error) throw error;
  return stdout;
}

export function expectWalkThrough(name: string, path = process.env.PATH) {
  const folder = join(EXAMPLES, name);
  const written = readFileSync(join(folder, 'README.md'), 'utf8');
  expect(written).toMatch(/^```console\n\$ /m);
  const actual = written.replaceAll(
    CONSOLE_BLOCK,
    (_all, open, block, close) => open + replay(block, folder, path) + close,
  );
  if (process.env.UPDATE_EXAMPLES === '1') writeFileSync(join(folder, 'README.md'), actual);
  else expect(actual, 'UPDATE_EXAMPLES=1 rewrites it').toBe(written);
}
