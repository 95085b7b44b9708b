import { Option, type Command } from 'commander';
import { printJson } from '../report/json.ts';
import { paintFor } from './output.ts';

export function addRulesCommand(program: Command): void {
  program
    .command('rules')
    .description('list the rules, or explain one with its options and an example')
    .argument('[id]', 'the rule to explain, such as qos-class')
    .addOption(new Option('-o, --output <format>', 'the output format').choices(['text', 'json']).default('text'))
    .action(runRules);
}

async function runRules(id: string | undefined, { output }: { output: 'text' | 'json' }): Promise<void> {
  const { describeRule, describeRules } = await import('../check/catalogue.ts');
  const { renderRule, renderRuleList } = await import('../report/rules.ts');
  const paint = paintFor(process.stdout);
  if (id === undefined) {
    const rules = describeRules();
    process.stdout.write(output === 'json' ? printJson(rules) : renderRuleList(rules, paint));
  } else {
    const rule = describeRule(id);
    process.stdout.write(output === 'json' ? printJson(rule) : renderRule(rule, paint));
  }
}
