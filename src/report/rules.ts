import type { Paint } from './terminal.ts';

export interface OptionDescription {
  readonly name: string;
  readonly type: string;
  readonly default?: unknown;
  readonly description: string;
}

export interface ExampleFinding {
  readonly rule: string;
  readonly action: string;
  readonly message: string;
  readonly remedy: string;
}

/** A rule as the catalogue and the reference show it. This is also the JSON of `plimsoll rules`. */
export interface RuleDescription {
  readonly id: string;
  readonly summary: string;
  readonly why: string;
  readonly defaultMode: string;
  readonly needs: readonly string[];
  readonly options: readonly OptionDescription[];
  readonly example: {
    readonly policy?: string | undefined;
    readonly state?: string | undefined;
    readonly manifest: string;
    readonly findings: readonly ExampleFinding[];
  };
}

const WIDTH = 100;
const MANUAL_LINK = /\[[^\]]+\]\(([^)]+\.md[^)]*)\)/g;

/** The files of an example that it has, each with its heading. */
export function exampleFiles({ example }: RuleDescription): { title: string; text: string }[] {
  const files = { Policy: example.policy, 'In the cluster': example.state, Manifest: example.manifest };
  return Object.entries(files).flatMap(([title, text]) => (text === undefined ? [] : [{ title, text: text.trim() }]));
}

export function renderRuleList(rules: readonly RuleDescription[], paint: Paint): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  const rows = rules.map(
    ({ id, defaultMode, summary }) => `${paint('bold', id.padEnd(width))}  ${defaultMode.padEnd(7)}  ${summary}`,
  );
  const heading = paint('dim', `${'RULE'.padEnd(width)}  DEFAULT  SUMMARY`);
  return [heading, ...rows, '', 'For an explanation, options and an example: plimsoll rules RULE', ''].join('\n');
}

export function renderRule(rule: RuleDescription, paint: Paint): string {
  const options = rule.options.flatMap((option) => [
    `  ${paint('cyan', option.name)}: ${option.type}${describeDefault(option)}`,
    wrap(option.description, '      '),
  ]);
  const findings = rule.example.findings.flatMap(({ action, message, remedy }) => [
    wrap(`${action}: [${rule.id}] ${message}`, '    '),
    wrap(`→ ${remedy}`, '      '),
  ]);
  const blocks = [
    [`${paint('bold', rule.id)}: ${rule.summary}`],
    ...rule.why.split('\n\n').map((paragraph) => [wrap(paragraph.replace(MANUAL_LINK, 'docs/$1'), '')]),
    [`Default mode: ${rule.defaultMode}`, `Cluster state: ${rule.needs.join(', ') || 'none needed'}`],
    [paint('bold', 'Options'), `  ${paint('cyan', 'mode')}: enforce | warn | audit | off`, ...options],
    [paint('bold', 'Example')],
    ...exampleFiles(rule).map(({ title, text }) => [`  ${title}:`, text.replace(/^(?=.)/gm, '    ')]),
    ['  Findings:', ...findings],
  ];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function describeDefault(option: OptionDescription): string {
  return option.default === undefined ? '' : ` (default ${JSON.stringify(option.default)})`;
}

function wrap(text: string, indent: string): string {
  const line = new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?=\\s|$)|\\S+`, 'g');
  return (text.match(line) ?? []).map((part) => indent + part).join('\n');
}
