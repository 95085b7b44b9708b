import type { Path } from '../../base/path.ts';
import { formatQuantity, ONE } from '../../kube/core/quantity.ts';
import { amountOf, type Resources } from '../../kube/core/resources.ts';
import { containersOf, describeContainer } from '../../kube/pod/pod.ts';
import type { Problem } from '../problem.ts';
import type { Sources } from '../value-source.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';

const MEBIBYTE = 1024n * 1024n * ONE;

/** The runtime's own process sets a container up from within its limit. A limit of 0 is none. */
export function* memoryFloorProblems(spec: PodSpec, leastMi: number, sources: () => Sources): Iterable<Problem> {
  const floor = BigInt(leastMi) * MEBIBYTE;
  const holders: [who: string, stated: Resources | undefined, path: Path][] = containersOf(spec).map((placed) => [
    describeContainer(placed),
    placed.container.resources,
    [...placed.path, 'resources'],
  ]);
  holders.push(['the Pod', spec.resources, ['spec', 'resources']]);
  for (const [who, stated, path] of holders) {
    const limit = amountOf(stated?.limits, 'memory');
    if (!limit || limit >= floor) continue;
    const source = sources().note(path, 'limits', 'memory');
    yield {
      path: [...path, 'limits', 'memory'],
      message: `${who} has memory limit ${formatQuantity(limit, 'memory')}${source}, below the ${leastMi}Mi that some container runtimes need to start it`,
      remedy: 'raise the limit',
      coveredBy: ['resource-units'],
    };
  }
}
