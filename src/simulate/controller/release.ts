import { shareRelease } from '../../kube/core/release.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../context.ts';

/** The releases that a change may be part of. A manifest can lack the marks that its tool adds to the stored object. */
export function releasesOfChange({ workload, old }: WorkloadChange): readonly string[] {
  return [...workload.releases, ...(old?.releases ?? [])];
}

/** Whether one of these releases may still shrink or delete the workload. */
export function mayChangeWith(releases: readonly string[], workload: Workload): boolean {
  return !workload.isProposed && shareRelease(releases, workload.releases);
}
