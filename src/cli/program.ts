import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError } from '../base/input-error.ts';
import { printable } from '../base/printable.ts';
import { reserveStandardInput } from '../cluster/plugin-terminal.ts';
import { addAuditCommand } from './audit.ts';
import { addCheckCommand } from './check.ts';
import { declareCustomWorkloads } from './custom-workloads.ts';
import { EXIT_NO_VERDICT, EXIT_PASSED } from './exit-codes.ts';
import { printErrors } from './output.ts';
import { addPlanCommand } from './plan/plan.ts';
import { addRulesCommand } from './rules.ts';
import { addScanCommand } from './scan.ts';
import { addServeCommand } from './serve.ts';
import { addVerifyCommand } from './verify.ts';

const NAME_IN_EXAMPLE = /(?<=^ {2}|\| )plimsoll(?= )/gm;

/** Each command imports its heavy code only when it runs. */
export function createProgram(name: string): Command {
  const program = new Command(name)
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError('(add --help for usage)')
    .configureOutput({
      writeOut: (text) => process.stdout.write(text.replace(NAME_IN_EXAMPLE, name)),
      outputError: (text, write) => write(text.replace(/.+/g, printable)),
    })
    .hook('preAction', keepStandardInput)
    .hook('preAction', declareCustomWorkloads)
    .exitOverride();
  addServeCommand(program);
  addCheckCommand(program);
  addAuditCommand(program);
  addScanCommand(program);
  addPlanCommand(program);
  addRulesCommand(program);
  addVerifyCommand(program);
  return program;
}

/** Runs one command line and sets the exit code. */
export async function run(argv: readonly string[]): Promise<void> {
  const name = basename(argv[1] ?? '') === 'kubectl-plimsoll' ? 'kubectl plimsoll' : 'plimsoll';
  try {
    await createProgram(name).parseAsync(argv);
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT_PASSED : EXIT_NO_VERDICT;
    if (error instanceof InputError) printErrors(error.problems);
    else if (!(error instanceof CommanderError)) printUnexpected(error);
  }
}

/** A command that reads `-` shares standard input with no exec plugin. */
function keepStandardInput(_: Command, command: Command): void {
  if ([...command.args, ...Object.values<unknown>(command.opts()).flat()].includes('-')) reserveStandardInput();
}

function printUnexpected(error: unknown): void {
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  process.stderr.write(`error: ${detail.replace(/.+/g, printable)}\n`);
}
