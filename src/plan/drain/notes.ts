import { nameSome } from '../../base/wording.ts';
import { pinsPodsToNodes, workloadTypeOf } from '../../kube/workload/types.ts';
import type { DrainFacts } from '../../simulate/drain/facts.ts';
import type { Drain, DrainForecast } from '../../simulate/drain/forecast.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

export interface Forecasted {
  readonly snapshot: Snapshot;
  readonly facts: DrainFacts;
  readonly drain: Drain;
  readonly forecast: DrainForecast;
}

/** Those without which `kubectl drain` refuses to start. */
export function kubectlFlagsOf({ snapshot, facts, drain, forecast }: Forecasted): string[] {
  const names = new Set<string | undefined>(drain.nodes.map(({ name }) => name));
  const unfinished = forecast.evicted.filter(({ state }) => state !== 'finished');
  const hasDaemons = snapshot
    .list('Pod', '')
    .some((pod) => names.has(pod.nodeName) && pinsPodsToNodes(pod.profile.owner) && !facts.ofPod(pod).isMirror);
  const hasEmptyDir = unfinished.some((pod) => facts.ofPod(pod).localVolumes.some(({ type }) => type === 'emptyDir'));
  return [
    ...(hasDaemons ? ['--ignore-daemonsets'] : []),
    ...(hasEmptyDir ? ['--delete-emptydir-data'] : []),
    ...(unfinished.some(({ profile }) => profile.owner === undefined) ? ['--force'] : []),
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
  const cordoned = drain.each ? drain.nodes.filter((node) => node.cordoned).map(({ name }) => name) : [];
  const unlisted = (['Pod', 'PodDisruptionBudget'] as const).filter((kind) => snapshot.coverage(kind) === 'unlisted');
  return [
    ...unlisted.map((kind) => `The state lists no ${kind}s, so the plan assumes that there are none.`),
    ...about(operators, (kinds) => `The Pods of ${kinds} are taken to be replaced by Pods like them.`),
    ...about(strangers, (names) => `The scheduler ${names} is taken to filter Nodes as the default one does.`),
    ...about(cordoned, (names) => `What is cordoned already is taken to stay so: ${names}.`),
    ...(successors.some(({ hasUnknownVolume }) => hasUnknownVolume)
      ? ['Some claims or their volumes are not known, and are taken to be reachable from every Node.']
      : []),
  ];
}
