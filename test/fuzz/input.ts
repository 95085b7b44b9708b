import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { InputError } from '../../src/base/input-error.ts';
import type { Random } from '../support/random.ts';
import { garble } from './mutate.ts';

/** `run` throws on a fault, and else names the outcome. */
export interface Input {
  text: string;
  run(): string | Promise<string>;
}

export function written(random: Random, documents: unknown[], garbledShare = 0.4) {
  const flowLevel = random.pick([-1, 2]);
  const write = (value: unknown) => (random.chance(0.2) ? `${JSON.stringify(value)}\n` : dump(value, { flowLevel }));
  const text = documents.map(write).join('---\n');
  return random.chance(garbledShare) ? garble(random, text) : text;
}

export function saved(folder: string, name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Bad input may be refused, but only by an `InputError` that matches `expected`. */
export async function orRefused(expected: RegExp, read: () => string | Promise<string>) {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    assert.match(error.message, expected);
    return 'refused';
  }
}

export function assertPrintable(output: string) {
  const [line] = /^.*(?:(?![\n\t])\p{Cc}|\u202e).*$/mu.exec(output) ?? [];
  assert(line === undefined, `a control character is printed in ${JSON.stringify(line?.slice(0, 200))}`);
}
