import { own } from '../../base/decode.ts';
import { HOSTNAME_LABEL } from '../../kube/objects/node.ts';
import type { PodSubject } from '../pod-subject.ts';
import type { Edit, Patch, Supplied } from '../problem.ts';

export const ZONE_LABEL = 'topology.kubernetes.io/zone';
const TOPOLOGY_KEYS = [HOSTNAME_LABEL, ZONE_LABEL];
const PATH = ['spec', 'topologySpreadConstraints'];

/** A Pod with two constraints of one key and action is invalid, so ours goes where a later webhook repeats it. */
export function* withdrawSpread({ pod: { spec } }: PodSubject, values: Supplied): Iterable<Patch> {
  const indexes = TOPOLOGY_KEYS.flatMap((key) => {
    const alike = spec.topologySpreadConstraints.filter(
      ({ topologyKey, whenUnsatisfiable }) => topologyKey === key && whenUnsatisfiable === own(values, key),
    );
    const ours = alike.find(({ maxSkew, matchLabelKeys }) => maxSkew === 1 && matchLabelKeys.length === 0);
    return ours === undefined || alike.length < 2 ? [] : [spec.topologySpreadConstraints.indexOf(ours)];
  });
  if (indexes.length === 0) return;
  yield {
    path: PATH,
    message: 'another webhook has added the same topology spread, so the policy removes its own',
    remedy: 'add a topologySpreadConstraint of your own so that it stays',
    edits: indexes.toSorted((a, b) => b - a).map((index): Edit => ({ path: [...PATH, index] })),
    supplied: values,
    isWithdrawal: true,
  };
}
