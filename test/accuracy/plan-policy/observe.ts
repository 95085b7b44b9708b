import { parseQuantity } from '../../../src/kube/core/quantity.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import type { App, Scenario } from './scenario.ts';
import { appsOf, isOfPods, isUnschedulable, RESTARTED, type Stage } from './stage.ts';

export const RESOURCES = ['cpu', 'memory'];

export const idOf = ({ namespace, name }: { namespace: string; name: string }) => `${namespace}/${name}`;

/** What a Pod requests, worked out apart from Plimsoll. A generated Pod has one init container at most. */
export function requestOf({ spec }: any, resource: string) {
  const of = ({ resources }: any) => parseQuantity(resources?.requests?.[resource] ?? '0')!;
  const [init] = spec.initContainers ?? [];
  const running = spec.containers.reduce((sum: bigint, one: any) => sum + of(one), 0n) as bigint;
  if (init?.restartPolicy === 'Always') return running + of(init);
  return init && of(init) > running ? of(init) : running;
}

export const hasToken = ({ spec }: any) =>
  Boolean(spec.volumes?.some(({ name }: any) => name.startsWith('kube-api-access-')));

export interface AppState {
  app: App;
  pods: any[];
  wanted: number;
  /** Those that wait behind a Pending Pod of their StatefulSet count too. */
  pending: number;
  /** The Pod that it would get next, or why it gets none. */
  next: any;
  refusal: string | undefined;
  /** Whether that refusal keeps it from a Pod that it wants. */
  isRefused: boolean;
  isRestarted: boolean;
}

export function observe(stage: Stage, scenario: Scenario, mark?: string) {
  return Promise.all(
    appsOf(scenario).map(async (app): Promise<AppState> => {
      const pods = stage.podsOf(app);
      const [wanted, { ok, body }] = await Promise.all([stage.wantedBy(app), stage.tryPod(app)]);
      const stuck = pods.filter(isUnschedulable).length;
      // A Pod for which the quota has no room would not come in its turn either.
      const waitsItsTurn =
        stuck > 0 && app.objects[0].spec.podManagementPolicy === 'OrderedReady' && (ok || !lacksRoom(body.message));
      return {
        app,
        pods,
        wanted,
        pending: stuck + (waitsItsTurn ? wanted - pods.length : 0),
        next: ok ? body : undefined,
        refusal: ok ? undefined : body.message,
        isRefused: !ok && ((pods.length < wanted && !waitsItsTurn) || app.kind === 'CronJob'),
        isRestarted:
          pods.length === wanted &&
          stuck === 0 &&
          pods.every(({ metadata }) => metadata.annotations?.[RESTARTED] === mark),
      };
    }),
  );
}

/** Whether Kubernetes, or the webhook before it, says that a quota has too little room. */
export function lacksRoom(refusal: string) {
  const rules = refusal.match(/\[[a-z-]+\]/g) ?? [];
  const isOnlyQuotaFit = rules.length > 0 && rules.every((rule) => rule === '[quota-fit]');
  return (refusal.includes('exceeded quota') || isOnlyQuotaFit) && !refusal.includes('demands');
}

export const isOverQuota = ({ isRefused, refusal = '' }: AppState) => isRefused && lacksRoom(refusal);

/** The policy's rules that deny creating each app anew, as `namespace/name rule`. */
export async function denialsOf({ api }: TestCluster, scenario: Scenario) {
  const denials: string[] = [];
  for (const app of appsOf(scenario)) {
    const [object] = app.objects;
    const copy = { ...object, metadata: { ...object.metadata, name: `${app.name}-copy` } };
    const { ok, body } = await api.create(copy, { dryRun: true });
    const findings: string[] = ok ? [] : (body.message.match(/\[[a-z-]+\] .*?(?=\[[a-z-]+\] |$)/gs) ?? []);
    // What Kubernetes would refuse anyway is seen on the Pods, and the copy has no claim to its original's quota.
    const ofPolicy = findings.filter(
      (one) => !one.startsWith('[quota-') && !(one.startsWith('[limit-range]') && !/the policy\b(?!'s)/.test(one)),
    );
    for (const finding of ofPolicy) denials.push(`${idOf(app)} ${/[a-z-]+/.exec(finding)![0]}`);
    if (!ok && isOfPods(app) && findings.length === 0) denials.push(`${idOf(app)} unseen`);
  }
  return denials;
}
