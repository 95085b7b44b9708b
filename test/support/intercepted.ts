import { interceptions } from '../../src/engine/interceptions.ts';
import type { Plimsoll } from './plimsoll.ts';

/** Every namespaced kind that the chart sends to /validate. */
export const NAMESPACED_RULES = interceptions()
  .filter(({ stage, namespaced }) => stage === 'validate' && namespaced)
  .map(({ group, version, resource, operations }) => ({
    apiGroups: [group],
    apiVersions: [version],
    resources: [resource],
    operations,
  }));

export async function registerForAllKinds(plimsoll: Plimsoll) {
  await plimsoll.register({ stages: ['mutate'] });
  await plimsoll.register({ stages: ['validate'], overrides: { rules: NAMESPACED_RULES } });
}
