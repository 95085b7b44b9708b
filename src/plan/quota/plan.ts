import { InputError } from '../../base/input-error.ts';
import type { ChosenPolicy } from '../../report/policy.ts';
import type { PlanAnswer } from '../answer.ts';
import type { OnProgress } from '../cluster.ts';
import { readInput, type InputOptions } from './input.ts';
import { notesOn } from './notes.ts';
import { policiesToHold } from './predictions.ts';
import { problemsOf } from './problems.ts';
import { renderJson, renderYaml, type QuotaPlan } from './render.ts';
import { sizeQuota } from './sizing.ts';
import { renderText } from './text.ts';

export interface QuotaOptions extends InputOptions {
  /** In percent. */
  readonly headroom: number;
  readonly nodes?: number | undefined;
}

export async function planQuota(
  paths: readonly string[],
  options: QuotaOptions,
  chosen: ChosenPolicy,
  now: Date,
  onProgress: OnProgress,
): Promise<QuotaPlan> {
  const input = await readInput(paths, options, onProgress);
  onProgress(() => 'Adding up the workloads');
  const { headroom, nodes } = options;
  const policies = policiesToHold(chosen, input.snapshot, input.namespace);
  const sizing = sizeQuota(input, { headroom, nodes, policies, now });
  const namespace = input.isNamed ? input.namespace : undefined;
  return { ...sizing, namespace, headroom, problems: problemsOf(sizing), notes: notesOn(input, sizing, chosen) };
}

/** YAML is piped into kubectl, so what it cures is no trouble ahead. Throws an InputError where it would be empty. */
export function answerOf(plan: QuotaPlan, output: string): PlanAnswer {
  if (output !== 'yaml') {
    return {
      hasTrouble: plan.problems.length > 0,
      render: (format, paint) => (format === 'json' ? renderJson(plan) : renderText(plan, paint)),
    };
  }
  if (plan.objects.length === 0) {
    const subject = plan.namespace === undefined ? 'the manifests' : `namespace "${plan.namespace}"`;
    const message = `nothing in ${subject} takes any room, and a quota of zero would refuse every Pod; give the manifests that are to run there`;
    throw new InputError([message, ...plan.notes].map((one) => ({ message: one })));
  }
  return { hasTrouble: plan.problems.some(({ isCured }) => !isCured), render: () => renderYaml(plan) };
}
