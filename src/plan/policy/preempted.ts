import { count, either } from '../../base/wording.ts';
import { POD } from '../../kube/core/reference.ts';
import type { About } from '../../report/report.ts';
import { groupBy } from '../../report/sentences.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { keyOf } from './groups.ts';
import type { Left } from './placement.ts';
import type { PendingPods, PendingWorkload } from './result.ts';

const REASON = 'preempted by a new Pod of a higher priority';

function aboutOf({ namespace, name, profile: { owner } }: PodRecord): About {
  return { kind: owner?.kind ?? POD.kind, namespace, name: owner?.name ?? name };
}

/** The Pods that the plan does not replace, but that lose their Node to those that it does. */
export function preemptedOf({ displaced }: Left, unpatched: Left, snapshot: Snapshot): PendingPods[] {
  if (displaced.length === 0) return [];
  const workloads = groupBy(displaced, (pod) => keyOf(aboutOf(pod))).map((victims): PendingWorkload => {
    const about = aboutOf(victims[0]);
    const all = snapshot.list('Pod', about.namespace).filter((pod) => keyOf(aboutOf(pod)) === keyOf(about));
    return { ...about, pods: all.filter(isActive).length, least: 0, most: victims.length, reason: REASON };
  });
  const isByPolicy = displaced.length > unpatched.displaced.length;
  return [
    {
      cause: isByPolicy ? 'policy' : 'replacement',
      // They are only counted under the scheduler's likeliest choices.
      certain: false,
      message: `${count(displaced.length, 'other Pod')} may be preempted and then stay Pending`,
      remedy: either(['add Nodes', isByPolicy ? "lower the policy's defaults" : 'set requests that fit']),
      least: 0,
      most: displaced.length,
      today: 0,
      workloads,
    },
  ];
}
