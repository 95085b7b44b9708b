import { InvalidArgumentError, type Command } from 'commander';
import { printable } from '../base/printable.ts';
import type { VerifyOptions } from '../verify/verify.ts';
import { parseNamespace } from './check.ts';
import { CONTEXT_FLAG, KUBECONFIG_FLAG } from './cluster-choice.ts';
import { EXIT_FINDINGS, EXIT_PASSED } from './exit-codes.ts';
import { printWarning } from './output.ts';

const MAX_TIMEOUT_SECONDS = 3600;

const EPILOGUE = `
Exit codes: 0 if both the mutating and the validating webhook answered, 1 if
not, and 2 for bad input or usage.`;

export function addVerifyCommand(program: Command): void {
  program
    .command('verify')
    .description('test with a dry-run Pod that the API server reaches the webhook')
    .option(
      '-n, --namespace <name>',
      'a namespace that the webhook covers, and in which you may create Pods',
      parseNamespace,
      'default',
    )
    .option(...KUBECONFIG_FLAG)
    .option(...CONTEXT_FLAG)
    .option('--policy <file>', 'also wait until the webhook uses this policy')
    .option('--timeout <seconds>', 'how long to keep trying; 0 tries once', parseTimeout, 30)
    .addHelpText('after', EPILOGUE)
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
  throw new InvalidArgumentError(`Use a whole number of seconds from 0 to ${MAX_TIMEOUT_SECONDS}.`);
}
