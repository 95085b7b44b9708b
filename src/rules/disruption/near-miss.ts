import { distance } from 'fastest-levenshtein';
import { describeObject } from '../../kube/core/reference.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import type { Workload } from '../../kube/workload/workload.ts';

const MAX_TYPOS = 2;

/** The workload whose labels are a typo or two away from those wanted, with these labels: `Deployment "a" has app=a`. */
export function nearMiss({ matchLabels = {} }: LabelSelector, workloads: readonly Workload[]): string | undefined {
  const wanted = Object.entries(matchLabels).map((pair) => pair.join('='));
  const candidates = workloads.map((workload) => {
    const labels = Object.entries(workload.template.metadata.labels).map((pair) => pair.join('='));
    const nearest = wanted.map(
      (one) =>
        labels.map((label) => ({ label, typos: distance(one, label) })).toSorted((a, b) => a.typos - b.typos)[0] ?? {
          label: '',
          typos: Infinity,
        },
    );
    const differing = nearest.filter(({ typos }) => typos > 0);
    return { workload, differing, typos: differing.reduce((sum, { typos }) => sum + typos, 0) };
  });
  const [best] = candidates
    .filter(({ typos }) => typos > 0 && typos <= MAX_TYPOS)
    .toSorted((a, b) => a.typos - b.typos);
  return best && `${describeObject(best.workload)} has ${best.differing.map(({ label }) => label).join(',')}`;
}
