import { describeRules } from '../src/check/catalogue.ts';
import { describeFinding } from '../src/engine/evaluation.ts';
import { exampleFiles, type RuleDescription } from '../src/report/rules.ts';
import { fence, table } from './markdown.ts';

const INTRODUCTION = `<!-- Generated from src/rules by \`npm run generate\`. Do not edit. -->

# Rules

Every rule takes a \`mode\` (\`enforce\`, \`warn\`, \`audit\` or \`off\`) beside its own options; see [the policy](policy.md).
In \`enforce\` a rule patches where it can and denies otherwise. The findings under each example are the engine's
output for it. \`plimsoll rules ID\` prints the same in a terminal.`;

export function ruleReference(): string {
  const rules = describeRules();
  const rows = rules.map(({ id, defaultMode, summary }) => [`[\`${id}\`](#${id})`, defaultMode, summary]);
  return [INTRODUCTION, table(['Rule', 'Default', 'Summary'], rows), ...rules.flatMap(section)].join('\n\n');
}

function section(rule: RuleDescription): string[] {
  if (rule.example.findings.length === 0) throw new Error(`the example of ${rule.id} gives no finding of that rule`);
  const options = rule.options.map((option) => [
    `\`${option.name}\``,
    option.type,
    option.default === undefined ? 'none' : `\`${JSON.stringify(option.default)}\``,
    option.description,
  ]);
  const findings = rule.example.findings.map((finding) => `${finding.action}: ${describeFinding(finding)}`);
  return [
    `## ${rule.id}`,
    rule.summary,
    rule.why,
    `Default mode: \`${rule.defaultMode}\`. Cluster state: ${rule.needs.join(', ') || 'none needed'}.`,
    ...(options.length === 0 ? [] : [table(['Option', 'Type', 'Default', 'Meaning'], options)]),
    ...exampleFiles(rule).flatMap(({ title, text }) => [`${title}:`, fence('yaml', text)]),
    'Findings:',
    fence('text', findings.join('\n')),
  ];
}
