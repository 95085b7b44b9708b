import { stringify } from 'yaml';
import { interceptions } from '../../src/engine/interceptions.ts';
import { kindsNeeded } from '../../src/rules/index.ts';
import { KINDS } from '../../src/snapshot/kinds.ts';

type Interception = ReturnType<typeof interceptions>[number];

interface Resource {
  readonly group: string;
  readonly resource: string;
  readonly optIn?: boolean;
}

const HEADER = '# Written by `npm run generate` from what the rules read. Do not edit.\n';

/** The ClusterRole's rules for reading cluster state. */
export function readsFile(): string {
  const kinds: Resource[] = kindsNeeded()
    .map((name) => KINDS[name])
    .filter(({ listedOnce }) => !listedOnce);
  const rulesFor = (chosen: readonly Resource[]): object[] =>
    merged(chosen, ({ group }) => ({ apiGroups: [group], verbs: ['get', 'list', 'watch'] }));
  const always = rulesFor(kinds.filter(({ optIn }) => !optIn));
  return HEADER + stringify({ always, optIn: rulesFor(kinds.filter(({ optIn }) => optIn)) });
}

/** The webhooks of each stage. Their names do not depend on any value, so no upgrade adds one that lacks its CA. */
export function webhooksFile(): string {
  return HEADER + stringify({ mutate: webhooksAt('mutate'), validate: webhooksAt('validate') });
}

function webhooksAt(stage: Interception['stage']): object[] {
  return [true, false].flatMap((mayFail) => {
    const chosen = interceptions().filter((each) => each.stage === stage && each.workload === mayFail);
    const rules = merged(chosen, ({ group, version, operations, namespaced }) => ({
      apiGroups: [group],
      apiVersions: [version],
      operations: operations.toSorted(),
      scope: namespaced ? 'Namespaced' : 'Cluster',
    }));
    const name = `${mayFail ? 'workloads' : 'others'}.${stage}.plimsoll.dev`;
    const matchConditions = chosen.flatMap(({ resource, condition }) =>
      condition === undefined
        ? []
        : { name: resource, expression: `request.resource.resource != '${resource}' || ${condition}` },
    );
    return rules.length === 0 ? [] : [{ name, mayFail, rules, ...(matchConditions.length > 0 && { matchConditions }) }];
  });
}

/** One rule for all resources that agree in everything else, in an order that does not depend on the rules' own. */
function merged<T extends Resource>(items: readonly T[], restOf: (item: T) => object): object[] {
  const keys = items.map((item) => JSON.stringify(restOf(item)));
  return [...new Set(keys)].toSorted().map((key) => {
    const resources = items.filter((_, index) => keys[index] === key).map(({ resource }) => resource);
    return { ...(JSON.parse(key) as object), resources: [...new Set(resources)].toSorted() };
  });
}
