import { nameSome } from '../../base/wording.ts';
import { workloadTypeOf } from '../../kube/workload/types.ts';
import { nameKey } from '../../simulate/drain/facts.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import { isDaemonPod, isOrphanedDaemonPod } from './daemons.ts';
import type { Forecasted } from './forecasted.ts';

/** Those without which `kubectl drain` refuses to start. */
export function kubectlFlagsOf({ snapshot, facts, pods, forecast }: Forecasted): string[] {
  const orphans = pods.filter((pod) => isOrphanedDaemonPod(pod, snapshot));
  const unfinished = [...forecast.evicted.filter(({ state }) => state !== 'finished'), ...orphans];
  const hasDaemons = pods.filter(isDaemonPod).length > orphans.length;
  const hasEmptyDir = unfinished.some((pod) => facts.ofPod(pod).localVolumes.some(({ type }) => type === 'emptyDir'));
  const hasUnmanaged = orphans.length > 0 || unfinished.some(({ profile }) => profile.owner === undefined);
  return [
    ...(hasDaemons ? ['--ignore-daemonsets'] : []),
    ...(hasEmptyDir ? ['--delete-emptydir-data'] : []),
    ...(hasUnmanaged ? ['--force'] : []),
  ];
}

function about(names: readonly string[], sentence: (some: string) => string): string[] {
  return names.length === 0 ? [] : [sentence(nameSome([...new Set(names)].toSorted()))];
}

/** What the forecast had to take for granted. */
export function assumptionsOf({ snapshot, drain, forecast }: Forecasted, schedulers: readonly string[]): string[] {
  const { evicted, successors } = forecast;
  const operators = evicted
    .filter(isActive)
    .flatMap(({ profile: { owner } }) => (owner && workloadTypeOf(owner) === undefined ? owner.kind : []));
  const strangers = successors.flatMap(({ spec: { schedulerName } }) =>
    schedulerName && !schedulers.includes(schedulerName) ? schedulerName : [],
  );
  const gates = successors.flatMap(({ spec }) => spec.schedulingGates.map(({ name }) => name));
  const cordoned = drain.each ? drain.nodes.filter((node) => node.cordoned).map(({ name }) => name) : [];
  const terminating = evicted.filter(({ state }) => state === 'terminating').map(nameKey);
  return [
    ...(snapshot.coverage('PodDisruptionBudget') === 'unlisted'
      ? ['The state lists no PodDisruptionBudgets, so the plan assumes that there are none.']
      : []),
    ...about(terminating, (names) => `The drain also waits for Pods that are already Terminating: ${names}.`),
    ...about(operators, (kinds) => `The Pods of ${kinds} are assumed to be replaced by Pods like them.`),
    ...about(strangers, (names) => `The scheduler ${names} is assumed to filter Nodes as the default one does.`),
    ...about(gates, (names) => `The scheduling gate ${names} is assumed to be removed from the new Pods.`),
    ...about(cordoned, (names) => `Nodes that are already cordoned are assumed to stay cordoned: ${names}.`),
    ...(successors.some(({ hasUnknownVolume }) => hasUnknownVolume)
      ? ['Some claims or their volumes are not known, and are assumed to be reachable from every Node.']
      : []),
  ];
}
