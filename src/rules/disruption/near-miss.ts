import { distance } from 'fastest-levenshtein';
import type { LabelSelector } from '../../kube/core/selector.ts';
import { describeWorkload, type Workload } from '../../kube/workload/workload.ts';

const MAX_SLIPS = 2;

/** The workload whose labels are a slip or two away from those wanted, with these labels: `Deployment "a" has app=a`. */
export function nearMiss({ matchLabels = {} }: LabelSelector, workloads: readonly Workload[]): string | undefined {
  const wanted = Object.entries(matchLabels).map((pair) => pair.join('='));
  const candidates = workloads.map((workload) => {
    const labels = Object.entries(workload.template.metadata.labels).map((pair) => pair.join('='));
    const nearest = wanted.map(
      (one) =>
        labels.map((label) => ({ label, slips: distance(one, label) })).toSorted((a, b) => a.slips - b.slips)[0] ?? {
          label: '',
          slips: Infinity,
        },
    );
    const differing = nearest.filter(({ slips }) => slips > 0);
    return { workload, differing, slips: differing.reduce((sum, { slips }) => sum + slips, 0) };
  });
  const [best] = candidates
    .filter(({ slips }) => slips > 0 && slips <= MAX_SLIPS)
    .toSorted((a, b) => a.slips - b.slips);
  return best && `${describeWorkload(best.workload)} has ${best.differing.map(({ label }) => label).join(',')}`;
}
