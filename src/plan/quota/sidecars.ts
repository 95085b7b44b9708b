import { NeighbourSidecars } from '../neighbour-sidecars.ts';
import type { Census, Consumer } from './consumers.ts';

/** Whether no stored Pod tells what webhooks do to its Pods, as for a new workload or a CronJob that has not run. */
export function isUnseen({ staying, outdated, finished, presumed }: Consumer): boolean {
  return presumed.length > 0 || staying.length + outdated.length + finished === 0;
}

/** A workload without stored Pods gets the sidecars of its neighbours, each at its largest. */
export function withNeighboursSidecars(consumers: readonly Consumer[], census: Census): readonly Consumer[] {
  if (!consumers.some(isUnseen)) return consumers;
  const neighbours = new NeighbourSidecars(census.namespace, census.context.cluster);
  for (const consumer of consumers) {
    const { workload, pods } = consumer;
    if (workload && pods[0] && !isUnseen(consumer)) neighbours.learnFrom(workload, pods[0].spec);
  }
  return consumers.map((consumer) => {
    const injected = consumer.workload && isUnseen(consumer) ? neighbours.addTo(consumer.workload) : undefined;
    return injected ? { ...consumer, pods: census.predictions.ofWorkload(injected) } : consumer;
  });
}
