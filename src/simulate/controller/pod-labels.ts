import { merged, type StringMap } from '../../base/decode.ts';
import { oncePerObject } from '../../base/memo.ts';
import { countSteps } from '../../base/steps.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import { JOB_NAME_LABELS, POD_INDEX_LABEL, POD_NAME_LABEL } from '../../kube/workload/traits.ts';
import type { Workload } from '../../kube/workload/workload.ts';

/** Pods with the same labels. */
export interface Cohort {
  readonly labels: StringMap;
  readonly pods: number;
}

/** Stands for a value that a controller will make up. No selector can name it. */
const GENERATED = '<generated>';
export const ORDINAL_LABELS: readonly string[] = [POD_NAME_LABEL, POD_INDEX_LABEL];
/** Further ordinals are counted together. */
const MAX_ORDINALS = 500;

const known = new WeakMap<Workload, StringMap>();

/** The template's labels with those that the workload's controller adds. */
export function podLabelsOf(workload: Workload): StringMap {
  let labels = known.get(workload);
  if (labels === undefined) {
    const { type, name, template } = workload;
    const valueOf = (key: string): string =>
      type.pods === 'to-completion' && JOB_NAME_LABELS.includes(key) ? name : GENERATED;
    const added: Record<string, string> = {};
    if (type.revisionLabel !== undefined) added[type.revisionLabel] = GENERATED;
    for (const key of type.generatedLabels ?? []) added[key] = valueOf(key);
    labels = merged(added, template.metadata.labels);
    known.set(workload, labels);
  }
  return labels;
}

export const namesOrdinals = oncePerObject(({ matchLabels = {}, matchExpressions = [] }: LabelSelector): boolean =>
  ORDINAL_LABELS.some(
    (label) => Object.hasOwn(matchLabels, label) || matchExpressions.some(({ key }) => key === label),
  ),
);

/** A workload's Pods, split as finely as the selectors can tell them apart. */
export function cohortsOf(workload: Workload, pods: number, selectors: readonly LabelSelector[]): Cohort[] {
  const labels = podLabelsOf(workload);
  if (workload.type.identity !== 'ordinal' || !selectors.some(namesOrdinals) || pods === 0) return [{ labels, pods }];
  const labelCount = Object.keys(labels).length;
  const singles = Array.from({ length: Math.min(pods, MAX_ORDINALS) }, (_, index): Cohort => {
    countSteps(labelCount);
    const ordinal = String(workload.firstOrdinal + index);
    return {
      labels: { ...labels, [POD_NAME_LABEL]: `${workload.name}-${ordinal}`, [POD_INDEX_LABEL]: ordinal },
      pods: 1,
    };
  });
  return pods > MAX_ORDINALS ? [...singles, { labels, pods: pods - MAX_ORDINALS }] : singles;
}
