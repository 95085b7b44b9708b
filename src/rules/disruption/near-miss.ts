import { distance } from 'fastest-levenshtein';
import { own, type StringMap } from '../../base/decode.ts';
import { countSteps } from '../../base/steps.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import type { Workload } from '../../kube/workload/workload.ts';

const MAX_TYPOS = 2;

interface Miss {
  /** Each as `key=value`. */
  readonly labels: readonly string[];
  readonly typos: number;
}

function nearestLabel(wanted: string, labels: StringMap): { readonly label: string; readonly typos: number } {
  let nearest = { label: '', typos: Infinity };
  for (const [key, value] of Object.entries(labels)) {
    const label = `${key}=${value}`;
    countSteps(label.length);
    const typos = Math.abs(label.length - wanted.length) > MAX_TYPOS ? Infinity : distance(wanted, label);
    if (typos < nearest.typos) nearest = { label, typos };
  }
  return nearest;
}

/** Undefined once the typos are too many, so that a long selector costs no more than a short one. */
function missOf(wanted: readonly (readonly [string, string])[], labels: StringMap): Miss | undefined {
  const differing: string[] = [];
  let typos = 0;
  for (const [key, value] of wanted) {
    if (own(labels, key) === value) continue;
    const nearest = nearestLabel(`${key}=${value}`, labels);
    typos += nearest.typos;
    if (typos > MAX_TYPOS) return undefined;
    differing.push(nearest.label);
  }
  return typos > 0 ? { labels: differing, typos } : undefined;
}

/** The workload whose labels are a typo or two away from those wanted, with these labels: `Deployment "a" has app=a`. */
export function nearMiss({ matchLabels = {} }: LabelSelector, workloads: readonly Workload[]): string | undefined {
  const wanted = Object.entries(matchLabels);
  let best: (Miss & { readonly workload: Workload }) | undefined;
  for (const workload of workloads) {
    const miss = missOf(wanted, workload.template.metadata.labels);
    if (miss !== undefined && miss.typos < (best?.typos ?? Infinity)) best = { ...miss, workload };
  }
  return best && `${describeObject(best.workload)} has ${best.labels.join(',')}`;
}
