import { joinWords, nameSome } from '../base/wording.ts';
import { expiringExceptions, type ExpiringException } from '../policy/expiry.ts';
import type { Policy } from '../policy/policy.ts';
import type { PolicySource, Report } from './report.ts';

export interface ChosenPolicy extends PolicySource {
  readonly policy: Policy;
  /** Kinds of workload that the release declares and this run does not. */
  readonly unjudgedKinds?: readonly string[];
}

/** Adds what a reader must know of the policy that the report was made with. */
export function withPolicy(report: Report, chosen: ChosenPolicy, now: Date): Report {
  const { policy, source, location, unjudgedKinds = [] } = chosen;
  const unjudged = `The installed Plimsoll also checks ${joinWords(unjudgedKinds)}; add --custom-workloads to include them here.`;
  return {
    ...report,
    ...(unjudgedKinds.length > 0 && { notes: [...(report.notes ?? []), unjudged] }),
    policy: { source, location, digest: policy.digest },
    expiringExceptions: expiringExceptions(policy, now),
  };
}

/** Whoever reads of a cluster takes the policy for the cluster's own, unless told. */
export function policyLines({ policy, summary }: Report): string[] {
  if (policy === undefined) return [];
  if (policy.source === 'installed') return [`Policy: installed, from ConfigMap ${policy.location}`];
  if (policy.source === 'file') return [`Policy: file ${policy.location}`];
  const isScan = summary.files === undefined;
  return [
    `Policy: built-in${isScan ? ", which may not be the cluster's; add --installed-policy to use the installed one" : ''}`,
  ];
}

export function expiryLines({ expiringExceptions: all = [] }: Report): string[] {
  return all.map(describeExpiry);
}

function describeExpiry({ state, expires, rules, namespaces, reason }: ExpiringException): string {
  const place = namespaces === undefined ? '' : ` in ${nameSome(namespaces)}`;
  const verb = state === 'expired' ? 'expired' : 'expires';
  return `The exception from ${nameSome(rules)}${place} ${verb} on ${expires}: ${reason}`;
}
