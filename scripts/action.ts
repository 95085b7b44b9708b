// The GitHub Action of action.yml: runs `plimsoll check` once, and turns its SARIF into annotations.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { printable } from '../src/base/printable.ts';
import { count } from '../src/base/wording.ts';
import { EXIT_NO_VERDICT } from '../src/cli/exit-codes.ts';

interface Entry {
  readonly ruleId?: string;
  readonly level: 'error' | 'warning' | 'note';
  readonly message: { readonly text: string };
  readonly locations?: readonly {
    readonly physicalLocation?: { artifactLocation: { uri: string }; region?: { startLine: number } };
  }[];
}

interface Run {
  readonly results: readonly Entry[];
  readonly invocations: readonly { readonly toolExecutionNotifications: readonly Entry[] }[];
}

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const FLAGS = ['values', 'namespace', 'policy', 'state', 'kubernetes-version', 'baseline', 'fail-on'];
const COMMANDS = { error: 'error', warning: 'warning', note: 'notice' };

const inputs = JSON.parse(process.env.INPUTS ?? '{}') as Readonly<Record<string, string | undefined>>;

function linesOf(input: string): string[] {
  return (inputs[input] ?? '').split('\n').flatMap((line) => line.trim() || []);
}

/** The runner also takes `##[name]` anywhere in a line for a command. */
function asLogText(text: string): string {
  return printable(text).replaceAll('##[', '## [');
}

function escape(text: string, special = /%/g): string {
  return asLogText(text).replace(special, (character) => encodeURIComponent(character));
}

function textOf({ message: { text } }: Entry): string {
  const plain = text.replaceAll(/([{}])\1/g, '$1');
  return plain.includes('](') ? plain.replaceAll(/\\([\\[\]])/g, '$1') : plain;
}

/** The log shows only the message of an annotation, so that has the place too. */
function annotate(entry: Entry): void {
  const { artifactLocation, region } = entry.locations?.[0]?.physicalLocation ?? {};
  const file = artifactLocation && decodeURIComponent(artifactLocation.uri);
  const properties = Object.entries({ title: `Plimsoll ${entry.ruleId ?? ''}`.trim(), file, line: region?.startLine })
    .flatMap(([key, value]) => (value === undefined ? [] : [`${key}=${escape(String(value), /[%:,]/g)}`]))
    .join(',');
  const place = file === undefined ? '' : `${file}${region ? `:${region.startLine}` : ''}: `;
  const rule = entry.ruleId === undefined ? '' : `[${entry.ruleId}] `;
  console.log(`::${COMMANDS[entry.level]} ${properties}::${escape(place + rule + textOf(entry))}`);
}

function fail(cause: string): number {
  for (const text of cause.trim().split('\n')) annotate({ level: 'error', message: { text } });
  return EXIT_NO_VERDICT;
}

function runCheck(): number {
  const [render = 'false'] = linesOf('render');
  if (render !== 'true' && render !== 'false') return fail(`the input render is "${render}"; write true or false`);
  const args = [
    ...(render === 'true' ? ['--render'] : []),
    ...FLAGS.flatMap((flag) => linesOf(flag).map((value) => `--${flag}=${value}`)),
    ...linesOf('args'),
    '--output=sarif',
    '--',
    ...linesOf('paths'),
  ];
  const options = { encoding: 'utf8', maxBuffer: Infinity } as const;
  const { status, signal, stdout, stderr, error } = spawnSync(process.execPath, [MAIN, 'check', ...args], options);
  if (status === null) return fail(error?.message ?? `plimsoll check was ended by ${signal}`);
  if (!stdout.startsWith('{')) return fail(stderr || 'plimsoll check gave no report');
  for (const { results, invocations } of (JSON.parse(stdout) as { runs: Run[] }).runs) {
    results.forEach(annotate);
    for (const notification of invocations.flatMap((one) => one.toolExecutionNotifications)) {
      if (notification.level === 'note') console.log(`Note: ${asLogText(textOf(notification))}`);
      else annotate(notification);
    }
    console.log(`${['Passed', 'Failed'][status] ?? 'Incomplete'}: ${count(results.length, 'finding')}.`);
  }
  for (const file of linesOf('sarif-file')) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, stdout);
  }
  return status;
}

process.exitCode = runCheck();
