import { InvalidArgumentError, type Command } from 'commander';
import { printable } from '../base/printable.ts';
import type { VerifyOptions } from '../verify/verify.ts';
import { parseNamespace } from './check.ts';
import { EXIT_FINDINGS, EXIT_PASSED } from './exit-codes.ts';
import { printWarning } from './output.ts';

const MAX_TIMEOUT_SECONDS = 3600;

export function addVerifyCommand(program: Command): void {
  program
    .command('verify')
    .description('prove with a dry-run Pod that the API server reaches the webhook')
    .option('-n, --namespace <name>', 'a namespace that the webhook covers', parseNamespace, 'default')
    .option(
      '--kubeconfig <file>',
      "kubeconfig to use (default: the one that kubectl uses, or the Pod's ServiceAccount)",
    )
    .option('--context <name>', 'context of that kubeconfig (default: its current one)')
    .option('--policy <file>', 'also wait until this policy is in force')
    .option('--timeout <seconds>', 'how long to keep trying', parseTimeout, 30)
    .addHelpText('after', '\nExit codes: 0 reached, 1 not reached, 2 bad input or usage.')
    .action(runVerify);
}

async function runVerify(options: VerifyOptions): Promise<void> {
  const { verify } = await import('../verify/verify.ts');
  const { passed, lines } = await verify(options, printWarning);
  process.exitCode = passed ? EXIT_PASSED : EXIT_FINDINGS;
  process.stdout.write(`${passed ? 'OK' : 'FAILED'}: ${lines.map(printable).join('\n')}\n`);
}

function parseTimeout(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= MAX_TIMEOUT_SECONDS) return Number(value);
  throw new InvalidArgumentError(`Use whole seconds from 0 to ${MAX_TIMEOUT_SECONDS}.`);
}
