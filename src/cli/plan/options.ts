import { Option, type Command } from 'commander';
import type { PlanAnswer } from '../../plan/answer.ts';
import type { OnProgress, PlanSource } from '../../plan/cluster.ts';
import { collect } from '../arguments.ts';
import { CONTEXT_FLAG, KUBECONFIG_FLAG } from '../cluster-choice.ts';
import { CUSTOM_WORKLOADS_FLAG } from '../custom-workloads.ts';
import { EXIT_FINDINGS, EXIT_PASSED } from '../exit-codes.ts';
import { paintFor } from '../output.ts';
import { progressOn } from '../progress.ts';

export interface PlanFlags extends PlanSource {
  readonly output: string;
}

/** The flags that every plan has. */
export function addPlanOptions(command: Command, formats: readonly string[] = ['text', 'json']): void {
  command
    .option(
      '--state <path>',
      'read the objects that `kubectl get -o yaml` printed instead of a cluster: a file, a folder or -; can be repeated',
      collect,
    )
    .option(...KUBECONFIG_FLAG)
    .option(...CONTEXT_FLAG)
    .option(...CUSTOM_WORKLOADS_FLAG)
    .addOption(new Option('-o, --output <format>', 'the output format').choices(formats).default('text'));
}

/** Shows progress while `plan` works, then prints its answer and sets the exit code. */
export async function runPlan(flags: PlanFlags, plan: (onProgress: OnProgress) => Promise<PlanAnswer>): Promise<void> {
  const progress = progressOn(process.stderr);
  const answer = await plan(progress.show).finally(progress.end);
  process.exitCode = answer.hasTrouble ? EXIT_FINDINGS : EXIT_PASSED;
  process.stdout.write(answer.render(flags.output, paintFor(process.stdout)));
}
