import { request } from 'node:https';
import { createInterface } from 'node:readline';
import { must, ref, type ApiResponse } from './api-client.ts';
import { eventually } from './eventually.ts';
import type { TestCluster } from './test-cluster.ts';

/** On a Pod: `never` keeps it running but unready, and `succeeded` finishes it. */
export const READINESS_LABEL = 'test.plimsoll.dev/readiness';
/** On a Pod: keeps it terminating until a test deletes it with no grace period. */
export const LINGER_LABEL = 'test.plimsoll.dev/linger';

export interface NodeOptions {
  labels?: Record<string, string>;
  taints?: object[];
  unschedulable?: boolean;
  allocatable?: Record<string, string>;
}

/** Creates a Node that the scheduler will use. */
export async function addNode({ api }: TestCluster, name: string, options: NodeOptions = {}) {
  const { labels, taints = [], unschedulable, allocatable } = options;
  const node = { ...ref('v1', 'Node'), metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } } };
  const status = {
    capacity: { cpu: '10000', memory: '100Ti', 'ephemeral-storage': '100Ti', pods: '10000', ...allocatable },
    conditions: [{ type: 'Ready', status: 'True' }],
  };
  await must(api.create({ ...node, spec: { taints, unschedulable }, status }));
  // The API server gives every new Node a not-ready taint.
  return must(api.patch(node, { spec: { taints } }));
}

/** Calls back on every change to the objects at `path`, starting with those that exist, until the result is called. */
export function watch({ access }: TestCluster, path: string, onEvent: (type: string, object: any) => void) {
  const url = `${access.server}${path}${path.includes('?') ? '&' : '?'}watch=1&timeoutSeconds=86400`;
  let stopped = false;
  let call: ReturnType<typeof request>;
  const open = () => {
    call = request(url, { ca: access.ca, headers: { authorization: `Bearer ${access.token}` } }, (response) => {
      const lines = createInterface({ input: response }).on('error', () => undefined);
      lines.on('line', (line) => {
        const { type, object } = JSON.parse(line);
        if (!stopped && type !== 'ERROR') onEvent(type, object);
      });
    });
    // The API server drops a watcher that falls behind.
    call.on('error', () => undefined).on('close', () => stopped || setTimeout(() => stopped || open(), 100));
    call.end();
  };
  open();
  return () => {
    stopped = true;
    call.destroy();
  };
}

/** A busy API server drops connections and answers 429, and nothing else would bring the Pod up again. */
function insist(call: () => Promise<ApiResponse>, signal: AbortSignal) {
  const isAnswered = ({ status }: ApiResponse) => status !== 429 && status < 500;
  return eventually(() => call().then(isAnswered), { intervalMs: 500, signal });
}

/**
 * Stands in for the kubelets: bound Pods become ready at once, or after `beforeReady`. Deleted ones vanish, and those that are to succeed do,
 * once `beforeEnd` has passed. Returns what stops it.
 */
export function startKubelet(
  cluster: TestCluster,
  onEvent?: (type: string, pod: any) => void,
  beforeEnd: (pod: any) => Promise<unknown> = () => Promise.resolve(),
  beforeReady: (pod: any) => Promise<unknown> | undefined = () => undefined,
) {
  const { api } = cluster;
  const stopping = new AbortController();
  const stopWatching = watch(cluster, '/api/v1/pods', (type, pod) => {
    onEvent?.(type, pod);
    if (type === 'DELETED' || !pod.spec.nodeName) return;
    const { namespace, name, uid, labels = {}, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const ignore = () => undefined;
    if (deletionTimestamp) {
      if (labels[LINGER_LABEL] || deletionGracePeriodSeconds === 0) return;
      const remove = () => api.request('DELETE', path, { gracePeriodSeconds: 0, preconditions: { uid } });
      beforeEnd(pod)
        .then(() => insist(remove, stopping.signal))
        .catch(ignore);
    } else if (pod.status.phase === 'Pending') {
      const readiness = labels[READINESS_LABEL];
      const ready = {
        type: 'Ready',
        status: readiness ? 'False' : 'True',
        lastTransitionTime: new Date().toISOString(),
      };
      const status = { phase: readiness === 'succeeded' ? 'Succeeded' : 'Running', conditions: [ready] };
      const contentType = 'application/strategic-merge-patch+json';
      const report = () => api.request('PATCH', `${path}/status`, { metadata: { uid }, status }, { contentType });
      const wait = readiness === 'succeeded' ? beforeEnd(pod) : beforeReady(pod);
      Promise.resolve(wait)
        .then(() => insist(report, stopping.signal))
        .catch(ignore);
    }
  });
  return () => {
    stopping.abort();
    stopWatching();
  };
}
