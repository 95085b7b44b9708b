import { merged, type StringMap } from '../../base/decode.ts';
import type { LabelSelector } from '../core/selector.ts';
import type { Workload, WorkloadKind } from './workload.ts';

/** Pods with the same labels. */
export interface Cohort {
  readonly labels: StringMap;
  readonly pods: number;
}

/** Stands for a value that a controller will make up. No selector can name it. */
const GENERATED = '<generated>';
const POD_NAME = 'statefulset.kubernetes.io/pod-name';
const POD_INDEX = 'apps.kubernetes.io/pod-index';
export const ORDINAL_LABELS: readonly string[] = [POD_NAME, POD_INDEX];
const JOB_NAMES = ['job-name', 'batch.kubernetes.io/job-name'];
const JOB_LABELS = [...JOB_NAMES, 'controller-uid', 'batch.kubernetes.io/controller-uid'];
/** Further ordinals are counted together. */
const MAX_ORDINALS = 500;

const ADDED: Readonly<Partial<Record<WorkloadKind, readonly string[]>>> = {
  Deployment: ['pod-template-hash'],
  StatefulSet: ['controller-revision-hash', POD_NAME, POD_INDEX],
  DaemonSet: ['controller-revision-hash', 'pod-template-generation'],
  Job: JOB_LABELS,
  CronJob: JOB_LABELS,
};

const known = new WeakMap<Workload, StringMap>();

/** The template's labels with those that the workload's controller adds. */
export function podLabelsOf(workload: Workload): StringMap {
  let labels = known.get(workload);
  if (labels === undefined) {
    const { kind, name, template } = workload;
    const valueOf = (key: string): string => (kind === 'Job' && JOB_NAMES.includes(key) ? name : GENERATED);
    const added: Record<string, string> = {};
    for (const key of ADDED[kind] ?? []) added[key] = valueOf(key);
    labels = merged(added, template.metadata.labels);
    known.set(workload, labels);
  }
  return labels;
}

function namesOrdinals({ matchLabels = {}, matchExpressions = [] }: LabelSelector): boolean {
  return ORDINAL_LABELS.some(
    (label) => Object.hasOwn(matchLabels, label) || matchExpressions.some(({ key }) => key === label),
  );
}

/** A workload's Pods, split as finely as the selectors can tell them apart. */
export function cohortsOf(workload: Workload, pods: number, selectors: readonly LabelSelector[]): Cohort[] {
  const labels = podLabelsOf(workload);
  if (workload.kind !== 'StatefulSet' || !selectors.some(namesOrdinals) || pods === 0) return [{ labels, pods }];
  const singles = Array.from({ length: Math.min(pods, MAX_ORDINALS) }, (_, index): Cohort => {
    const ordinal = String(workload.firstOrdinal + index);
    return { labels: { ...labels, [POD_NAME]: `${workload.name}-${ordinal}`, [POD_INDEX]: ordinal }, pods: 1 };
  });
  return pods > MAX_ORDINALS ? [...singles, { labels, pods: pods - MAX_ORDINALS }] : singles;
}
