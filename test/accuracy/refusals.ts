import { watch } from '../support/kubelet.ts';
import type { TestCluster } from '../support/test-cluster.ts';

const REASONS = new Set(['FailedCreate', 'ReplicaSetCreateError']);

/** What the controllers report, in their Events, when the API server refuses them a Pod, a claim or a ReplicaSet. */
export function watchRefusals(cluster: TestCluster) {
  const byNamespace = new Map<string, { of: string; message: string }[]>();
  const stop = watch(cluster, '/api/v1/events?fieldSelector=type=Warning', (type, event) => {
    if (type === 'DELETED' || !REASONS.has(event.reason)) return;
    const { namespace, kind, name } = event.involvedObject;
    // Each attempt has a Pod of another name.
    const message = event.message.replace(/^.*?(?=is forbidden|is invalid)/, `${kind}/${name}: `);
    byNamespace.get(namespace)?.push({ of: `${kind}/${name}`, message });
  });
  const since = (namespace: string) => byNamespace.get(namespace) ?? [];
  return {
    stop,
    /** Starts the record of a namespace afresh. */
    record: (namespace: string) => void byNamespace.set(namespace, []),
    all: (namespace: string) => [...new Set(since(namespace).map(({ message }) => message))],
    /** The last refusal of each controlled object. */
    last: (namespace: string) => [...new Map(since(namespace).map(({ of, message }) => [of, message])).values()],
  };
}

const hasWord = (text: string, word: string) => text.split(/[\s,;:()]+/).includes(word);
const namesKey = (text: string, key: string) =>
  hasWord(text, key) || (key === 'pods' && text.includes('room for 1 pod'));

/** Whether a finding names what the API server named: the webhook or policy, or the quota or LimitRange and the resource. */
export function namesRefusal(finding: string, refusal: string) {
  // The remedy may mention anything.
  const message = finding.replace(/; [^;]*$/, '');
  const [, ...refusers] =
    /webhook "([^"]+)"|ValidatingAdmissionPolicy '([^']+)'|PodSecurity "([^"]+)"/.exec(refusal) ?? [];
  const refuser = refusers.find(Boolean);
  if (refuser) return message.includes(`"${refuser}"`);
  const [, exceeded, requested] = /exceeded quota: (\S+), requested: (\S+), used/.exec(refusal) ?? [];
  if (exceeded) {
    const keys = requested!.split(',').map((pair) => pair.split('=')[0]!);
    return message.includes(`ResourceQuota "${exceeded}"`) && keys.some((key) => namesKey(message, key));
  }
  const [, demanding, omitted] = /failed quota: (\S+): must specify (.*)/.exec(refusal) ?? [];
  if (demanding) {
    // Of two quotas that demand the same value, the API server names either.
    const values = [...omitted!.matchAll(/(limits\.)?(cpu|memory) for/g)];
    return (
      message.includes('ResourceQuota "') &&
      values.some(([, isLimit, resource]) => message.includes(`no ${resource} ${isLimit ? 'limit' : 'request'}`))
    );
  }
  const bounds = refusal.matchAll(
    /imum (\S+) usage per|(\S+) max limit to request ratio|must be less than or equal to (\S+) limit/g,
  );
  return (
    message.includes('LimitRange "') &&
    [...bounds].some(([, bounded, ratio, inverted]) => hasWord(message, (bounded ?? ratio ?? inverted)!))
  );
}

export function namesAnyRefusal(findings: string[], refusals: string[]) {
  return findings.some((finding) => refusals.some((refusal) => namesRefusal(finding, refusal)));
}
