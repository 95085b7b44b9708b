import { expect, test } from 'vitest';
import { pod } from '../../src/kube/pod/pod.ts';
import { daemonNodes } from '../../src/simulate/controller/daemon-nodes.ts';
import { toRecord } from '../../src/snapshot/kinds.ts';

const tainted = (key: string, effect = 'NoSchedule') => ({ taints: [{ key, effect }] });
const nodes = Object.entries({
  plain: {},
  cordoned: { unschedulable: true, ...tainted('node.kubernetes.io/unschedulable') },
  reluctant: tainted('spot', 'PreferNoSchedule'),
  gpu: tainted('gpu'),
  offline: tainted('node.kubernetes.io/network-unavailable'),
}).map(([name, spec]) => toRecord('Node', { metadata: { name, labels: { name } }, spec }));
const requiring = (...nodeSelectorTerms: object[]) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});

test.each([
  [{}, ['plain', 'cordoned', 'reluctant']],
  [{ hostNetwork: true }, ['plain', 'cordoned', 'reluctant', 'offline']],
  [{ tolerations: [{ key: 'gpu' }], nodeSelector: { name: 'gpu' } }, ['gpu']],
  [{ nodeName: 'plain' }, ['plain']],
  [requiring({}, { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['plain'] }] }), ['plain']],
])('a DaemonSet with %j runs on %j', (spec, names) => {
  expect(daemonNodes(pod({ spec }).spec, nodes).map(({ name }) => name)).toEqual(names);
});
