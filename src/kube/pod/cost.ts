import { larger, type Milli } from '../core/quantity.ts';
import { amountOf, isPodLevelResource, type Amounts, type Side } from '../core/resources.ts';
import { isSidecar, type Container, type PodSpec } from './pod.ts';

/**
 * The most that the containers hold at once: everything that keeps running, or one init container beside the
 * sidecars started before it. Undefined when no container states the resource.
 */
export function containersTotal(spec: PodSpec, side: Side, resource: string): Milli | undefined {
  let stated = false;
  const amountIn = (container: Container): Milli => {
    const amount = amountOf(container.resources[side], resource);
    stated ||= amount !== undefined;
    return amount ?? 0n;
  };
  let running = 0n;
  let startUp = 0n;
  for (const container of spec.initContainers) {
    if (isSidecar(container)) running += amountIn(container);
    else startUp = larger(startUp, running + amountIn(container));
  }
  for (const container of spec.containers) running += amountIn(container);
  return stated ? larger(running, startUp) : undefined;
}

/** `containersTotal` of every stated resource in one pass, as each of thousands of containers may have its own. */
export function containersTotals(spec: PodSpec, side: Side): Map<string, Milli> {
  const totals = new Map<string, Milli>();
  const startUp = new Map<string, Milli>();
  const add = ({ resources }: Container, keepsRunning: boolean): void => {
    for (const name in resources[side]) {
      const running = totals.get(name) ?? 0n;
      const together = running + (amountOf(resources[side], name) ?? 0n);
      totals.set(name, keepsRunning ? together : running);
      if (!keepsRunning) startUp.set(name, larger(startUp.get(name) ?? 0n, together));
    }
  };
  for (const container of spec.initContainers) add(container, isSidecar(container));
  for (const container of spec.containers) add(container, true);
  for (const [name, running] of totals) totals.set(name, larger(running, startUp.get(name) ?? 0n));
  return totals;
}

function podLevelAmount(spec: PodSpec, side: Side, resource: string): Milli | undefined {
  return isPodLevelResource(resource) ? amountOf(spec.resources?.[side], resource) : undefined;
}

/** What a LimitRange of type Pod measures: a pod-level value, or else the containers' total. */
export function podTotal(spec: PodSpec, side: Side, resource: string): Milli | undefined {
  return podLevelAmount(spec, side, resource) ?? containersTotal(spec, side, resource);
}

export function statedResources(spec: PodSpec, side: Side): Set<string> {
  const names = new Set<string>();
  for (const { resources } of spec.initContainers) for (const name in resources[side]) names.add(name);
  for (const { resources } of spec.containers) for (const name in resources[side]) names.add(name);
  for (const name in spec.resources?.[side]) names.add(name);
  return names;
}

/** What quotas and the scheduler charge: the total with the RuntimeClass's overhead, which adds only to a real limit. */
export function podCost(spec: PodSpec, side: Side): Amounts {
  const cost = containersTotals(spec, side);
  for (const name in spec.resources?.[side]) cost.set(name, podLevelAmount(spec, side, name) ?? cost.get(name) ?? 0n);
  for (const name in spec.overhead) {
    const total = cost.get(name) ?? 0n;
    if (side === 'requests' || total !== 0n) cost.set(name, total + (amountOf(spec.overhead, name) ?? 0n));
  }
  return cost;
}
