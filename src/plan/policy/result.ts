import type { About, PolicySource } from '../../report/report.ts';

/**
 * What brings a trouble about.
 * - `policy`: replacing the Pods would not, without the policy.
 * - `replacement`: all is well today, but replacing the Pods brings it under any policy.
 * - `existing`: it is there today, and gets no worse.
 */
export type Cause = 'policy' | 'replacement' | 'existing';

export interface Trouble {
  readonly cause: Cause;
  /** False where it depends on a choice of Kubernetes', which `message` names. */
  readonly certain: boolean;
  readonly message: string;
  readonly remedy: string;
}

/** Quantities by resource. */
export type Quantities = Readonly<Record<string, string>>;

export interface Requests {
  readonly name: string;
  /** How many Pods there are afterwards. */
  readonly pods: number;
  readonly before: Quantities;
  readonly after: Quantities;
  readonly added: Quantities;
}

export interface PoolRequests extends Requests {
  readonly nodes: number;
  readonly allocatable: Quantities;
}

export interface QuotaOverflow extends Trouble {
  readonly namespace: string;
  readonly name: string;
  readonly resource: string;
  readonly hard: string;
  readonly used: string;
  readonly needed: string;
}

/** A workload whose rolling restart does not finish, though all its new Pods would fit. */
export interface StalledRestart extends About, Trouble {}

export interface PendingWorkload extends About {
  readonly pods: number;
  /** The fewest and the most of them that stay Pending. */
  readonly least: number;
  readonly most: number;
  /** Given for the first hundred. */
  readonly reason: string | undefined;
}

/** The workloads compete for the Nodes, so their Pods are counted together. */
export interface PendingPods extends Trouble {
  readonly least: number;
  readonly most: number;
  /** How many of them are Pending today. */
  readonly today: number;
  readonly workloads: readonly PendingWorkload[];
}

export interface Denial extends About, Trouble {
  readonly rule: string;
  /** Who says no: the webhook, or Kubernetes to each Pod. */
  readonly by: 'plimsoll' | 'kubernetes';
  /** Whether its Pods do not come back. Otherwise they do, and only creating the workload anew is denied. */
  readonly stopsPods: boolean;
}

export interface LostToken extends About {
  readonly serviceAccount: string;
  /** Whether a binding grants rights to that account, so that the Pods probably use the token. */
  readonly hasRights: boolean;
}

/** The answer, as the JSON output has it. */
export interface PolicyPlan {
  readonly verdict: 'fine' | 'trouble' | 'possible-trouble';
  readonly policy: PolicySource & { readonly digest: string };
  readonly summary: {
    readonly namespaces: number;
    readonly pods: number;
    readonly patchedPods: number;
    /** How many will probably need a Node that an autoscaler can add. */
    readonly podsOnNewNodes: number;
  };
  readonly namespaces: readonly Requests[];
  readonly nodePools: readonly PoolRequests[];
  readonly quotas: readonly QuotaOverflow[];
  readonly stalledRestarts: readonly StalledRestart[];
  readonly pending: readonly PendingPods[];
  readonly denied: readonly Denial[];
  readonly lostTokens: readonly LostToken[];
  /** A webhook may add a sidecar to their Pods that the figures leave out. */
  readonly unknownSidecars: readonly About[];
  readonly notes: readonly string[];
}

/** A mere risk that any restart runs is no reason to keep a policy from being enforced. */
function isAhead({ cause, certain }: Trouble): boolean {
  return cause === 'policy' || (cause === 'replacement' && certain);
}

export type Troubles = Pick<PolicyPlan, 'quotas' | 'stalledRestarts' | 'pending' | 'denied'>;

/** A restart that stalls leaves the old Pods running, so the risk of one is only told. */
export function troublesAhead({ quotas, stalledRestarts, pending, denied }: Troubles): Troubles {
  return {
    quotas: quotas.filter(isAhead),
    stalledRestarts: stalledRestarts.filter(({ certain }) => certain),
    pending: pending.filter(isAhead),
    denied: denied.filter(isAhead),
  };
}

export function verdictOn(troubles: Troubles): PolicyPlan['verdict'] {
  const ahead = Object.values<readonly Trouble[]>(troublesAhead(troubles)).flat();
  if (ahead.length === 0) return 'fine';
  return ahead.some(({ certain }) => certain) ? 'trouble' : 'possible-trouble';
}
