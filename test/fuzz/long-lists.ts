import { container, limitRange, pod, quota } from '../support/objects.ts';

const [HOST, ZONE] = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'];
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

export function times<T>(count: number, make: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => make(index));
}

const mapOf = (count: number, value: string, prefix = 'k') =>
  Object.fromEntries(times(count, (index) => [`${prefix}${index}`, value]));
const term = (topologyKey: string, labelSelector: object = { matchLabels: { app: 'web' } }) => ({
  topologyKey,
  labelSelector,
});
const notLabelled = (index: number) => ({ key: `k${index}`, operator: 'DoesNotExist' });
const anyPod = (index: number) => ({ matchExpressions: [notLabelled(index)] });
const hard = (key: string, selector?: object) => ({
  ...term(key, selector),
  maxSkew: 1,
  whenUnsatisfiable: 'DoNotSchedule',
});
const nodeTerms = (nodeSelectorTerms: object[]) => ({
  affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } },
});
const apart = (terms: object[]) => ({ affinity: { podAntiAffinity: { [REQUIRED]: terms } } });
const together = (terms: object[]) => ({ affinity: { podAffinity: { [REQUIRED]: terms } } });
const one = (fields: object) => ({ containers: [{ ...container(), ...fields }] });
const each = (count: number, fields: (index: number) => object) =>
  times(count, (index) => ({ ...container(undefined, `c${index}`), ...fields(index) }));
const extended = (amounts: object) => ({ resources: { requests: amounts, limits: amounts } });
const mounted = (count: number, source: (name: string) => object) => ({
  volumes: times(count, (index) => ({ name: `v${index}`, ...source(`v${index}`) })),
  ...one({ volumeMounts: times(count, (index) => ({ name: `v${index}`, mountPath: `/${index}` })) }),
});

/** Each list of a Pod's spec that Kubernetes does not limit, with `n` entries. */
export const LONG_LISTS: Record<string, (n: number) => object> = {
  'spread constraints': (n) => ({ topologySpreadConstraints: times(n, (index) => hard(`k${index}`)) }),
  'spread constraints over one key': (n) => ({
    topologySpreadConstraints: times(n, (index) => hard(HOST, anyPod(index))),
  }),
  'expressions of a spread': (n) => ({
    topologySpreadConstraints: [hard(ZONE, { matchExpressions: times(n, notLabelled) })],
  }),
  'anti-affinity terms': (n) => apart(times(n, (index) => term(`k${index}`, anyPod(index)))),
  'anti-affinity terms over one key': (n) => apart(times(n, () => term(HOST))),
  'namespaces of a term': (n) => apart([{ ...term(HOST), namespaces: times(n, (index) => `n${index}`) }]),
  'label keys of a term': (n) => apart([{ ...term(HOST), matchLabelKeys: times(n, () => 'app') }]),
  'affinity terms': (n) => together(times(n, (index) => term(HOST, anyPod(index)))),
  'node affinity terms': (n) =>
    nodeTerms(times(n, (index) => ({ matchExpressions: [{ key: `k${index}`, operator: 'Exists' }] }))),
  'expressions of a node affinity': (n) => nodeTerms([{ matchExpressions: times(n, notLabelled) }]),
  'values of a node affinity': (n) =>
    nodeTerms([{ matchExpressions: [{ key: HOST, operator: 'In', values: times(n, (index) => `h${index}`) }] }]),
  'node selector keys': (n) => ({ nodeSelector: mapOf(n, 'a') }),
  'node selector keys and terms': (n) => ({
    nodeSelector: mapOf(n, 'a'),
    ...nodeTerms(times(n, (index) => anyPod(index))),
  }),
  tolerations: (n) => ({ tolerations: times(n, (index) => ({ key: `k${index}`, operator: 'Exists' })) }),
  'tolerations of everything': (n) => ({ tolerations: times(n, () => ({ operator: 'Exists' })) }),
  'host ports': (n) => one({ ports: times(n, (index) => ({ containerPort: index + 1, hostPort: index + 1 })) }),
  'named ports': (n) =>
    one({
      ports: times(n, (index) => ({ containerPort: index + 1, name: `p${index}` })),
      readinessProbe: { httpGet: { port: 'none' } },
    }),
  'ConfigMap volumes': (n) => mounted(n, (name) => ({ configMap: { name } })),
  claims: (n) => mounted(n, (claimName) => ({ persistentVolumeClaim: { claimName } })),
  'ephemeral volumes': (n) =>
    mounted(n, (storageClassName) => ({
      ephemeral: { volumeClaimTemplate: { spec: { storageClassName, resources: { requests: { storage: '1Gi' } } } } },
    })),
  variables: (n) => one({ env: times(n, (index) => ({ name: `V${index}_PASSWORD`, value: 'correct-horse' })) }),
  'keys of a ConfigMap': (n) =>
    one({
      env: times(n, (index) => ({
        name: `V${index}`,
        valueFrom: { configMapKeyRef: { name: 'settings', key: `k${index}` } },
      })),
    }),
  resources: (n) => one(extended(mapOf(n, '1', 'example.com/r'))),
  containers: (n) => ({ containers: each(n, () => ({})) }),
  'containers above a maximum': (n) => ({ containers: each(n, () => extended({ cpu: '9', memory: '1m' })) }),
  'containers with a resource each': (n) => ({
    containers: each(n, (index) => extended({ [`example.com/r${index}`]: '1' })),
  }),
  'init containers and sidecars with a resource each': (n) => ({
    initContainers: each(n, (index) => ({
      ...extended({ [`example.com/r${index}`]: '1' }),
      ...(index % 2 === 0 && { restartPolicy: 'Always' }),
    })),
  }),
  'containers with a page size each, and a pod-level limit': (n) => ({
    resources: { limits: { cpu: '1' } },
    containers: each(n, (index) => extended({ [`hugepages-${index + 1}Ki`]: '0' })),
  }),
  'containers with a claim each': (n) => ({
    ...mounted(n, (claimName) => ({ persistentVolumeClaim: { claimName } })),
    containers: each(n, (index) => ({ volumeMounts: [{ name: `v${index}`, mountPath: '/data' }] })),
  }),
  'containers with the token': (n) => ({
    volumes: [{ name: 'kube-api-access-abcde', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } }],
    containers: each(n, () => ({
      volumeMounts: [{ name: 'kube-api-access-abcde', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }],
    })),
  }),
};

/** Nodes in three zones, a tenth of them tainted, with five Pods each in a namespace that has limits. */
export function clusterOf(nodes: number) {
  const node = (index: number) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: `n${index}`, labels: { [HOST]: `n${index}`, [ZONE]: `z${index % 3}` } },
    spec: { taints: index % 10 === 0 ? [{ key: 'gpu', effect: 'NoSchedule' }] : [] },
    status: { allocatable: { cpu: '64', memory: '256Gi', pods: '110' } },
  });
  const neighbour = (index: number) =>
    pod(
      { containers: [container()], nodeName: `n${index % nodes}` },
      { name: `p${index}`, labels: { app: `a${index % 50}` } },
    );
  return [
    ...times(nodes, node),
    ...times(nodes * 5, neighbour),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { level: 'info' } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } },
    limitRange({ max: { cpu: '4' }, default: { cpu: '1' } }, 'one'),
    limitRange({ default: { cpu: '2' } }, 'other'),
    quota({ 'requests.cpu': '100' }),
  ];
}
