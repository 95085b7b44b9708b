import { parseQuantity } from '../../../src/kube/core/quantity.ts';
import type { PolicyPlan, Requests } from '../../../src/plan/policy/result.ts';
import { hasToken, idOf, isOverQuota, requestOf, RESOURCES, type AppState } from './observe.ts';
import { POOL_LABEL, type Scenario } from './scenario.ts';
import { rolls } from './stage.ts';

export interface Run {
  scenario: Scenario;
  plan: PolicyPlan;
  exitCode: number | null;
  before: AppState[];
  after: AppState[];
  denials: string[];
}

export interface Comparison {
  /** By aspect, how the plan and the cluster differ. An aspect that could not be seen is absent. */
  differences: Record<string, string[]>;
  /** The kinds of outcome that the cluster showed. */
  seen: string[];
  /** Whether the plan left it open if there is trouble. */
  isHedged: boolean;
  /** Whether it gave a range for the number of Pending Pods. */
  hasRange: boolean;
  hadTrouble: boolean;
  /** Whether it differs only by a sidecar that the plan said it does not know. */
  isByUnknownSidecar: boolean;
}

const SIDECAR_NAME = 'proxy';

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const running = ({ pods }: AppState) => pods.filter(({ status }) => status.phase === 'Running').length;
const isStopped = (state: AppState) => state.isRefused && !isOverQuota(state);

function differ(said: Iterable<string>, real: Iterable<string>) {
  const [a, b] = [new Set(said), new Set(real)];
  return [
    ...[...a].filter((one) => !b.has(one)).map((one) => `only said: ${one}`),
    ...[...b].filter((one) => !a.has(one)).map((one) => `only real: ${one}`),
  ];
}

function requestDifferences(said: Requests | undefined, before: any[], after: any[]) {
  return RESOURCES.flatMap((resource) => {
    const total = (pods: any[]) => pods.reduce((all, pod) => all + requestOf(pod, resource), 0n) as bigint;
    const real = { before: total(before), after: total(after), added: total(after) - total(before) };
    return (['before', 'after', 'added'] as const)
      .filter((field) => parseQuantity(said?.[field][resource] ?? '0') !== real[field])
      .map((field) => `${said?.name} ${resource} ${field}: said ${said?.[field][resource]}, real ${real[field]}m`);
  });
}

/** What a namespace asks for shows only if its quotas admit every Pod. */
function requests({ scenario, plan, before, after }: Run) {
  const isWhole = (state: AppState) => state.pods.length === state.wanted || isStopped(state);
  const whole = scenario.teams.filter(({ namespace }) =>
    after.every((one) => one.app.namespace !== namespace || isWhole(one)),
  );
  const podsIn = (states: AppState[], namespace: string) =>
    states.flatMap(({ app, pods }) => (app.namespace === namespace ? pods : []));
  const differences = whole.flatMap(({ namespace }) =>
    requestDifferences(
      plan.namespaces.find(({ name }) => name === namespace),
      podsIn(before, namespace),
      podsIn(after, namespace),
    ),
  );
  return whole.length > 0 ? differences : undefined;
}

function pools({ scenario, plan, before, after }: Run) {
  if (!scenario.isPinned || !after.every((state) => running(state) === state.wanted)) return undefined;
  const poolOf = new Map(scenario.nodes.map(({ name, labels }) => [name, labels![POOL_LABEL]!]));
  const podsOn = (states: AppState[], pool: string) =>
    states.flatMap(({ pods }) => pods).filter(({ spec }) => poolOf.get(spec.nodeName) === pool);
  return [...new Set(poolOf.values())].flatMap((pool) =>
    requestDifferences(
      plan.nodePools.find(({ name }) => name === pool),
      podsOn(before, pool),
      podsOn(after, pool),
    ),
  );
}

/** Kubernetes names only the first quota that refuses a Pod, so that one has to be among those of the plan. */
function quotas({ plan, after }: Run) {
  const refused = after.filter(isOverQuota);
  const named = refused.map(
    ({ app, refusal }) =>
      `${app.namespace}/${/exceeded quota: ([^,]+)|ResourceQuota "(.*?)"/.exec(refusal!)!.slice(1).find(Boolean)}`,
  );
  return [
    ...differ(
      plan.quotas.map(({ namespace }) => namespace),
      refused.map(({ app }) => app.namespace),
    ),
    ...named.filter((one) => !plan.quotas.map(idOf).includes(one)).map((one) => `only real: ${one}`),
  ];
}

function pending({ plan, after }: Run) {
  const rows = plan.pending.flatMap(({ workloads }) => workloads);
  const outside = (what: string, real: number, ranges: readonly { least: number; most: number }[]) => {
    const [least, most] = [sum(ranges.map((one) => one.least)), sum(ranges.map((one) => one.most))];
    return real < least || real > most ? [`${what}: said ${least} to ${most}, real ${real}`] : [];
  };
  return [
    ...outside('in all', sum(after.map((state) => state.pending)), plan.pending),
    ...after.flatMap((state) =>
      outside(
        idOf(state.app),
        state.pending,
        rows.filter((row) => idOf(row) === idOf(state.app)),
      ),
    ),
  ];
}

function denied({ plan, after, denials }: Run, seesPods: boolean) {
  // Kubernetes refuses such a Pod before the webhook sees it.
  const unseen = denials.filter((one) => one.endsWith(' unseen')).map((one) => one.split(' ')[0]);
  const isSeen = (denial: string) => !unseen.includes(denial.split(' ')[0]);
  const stopsOnlyPods = (one: PolicyPlan['denied'][number]) =>
    one.stopsPods &&
    !denials.includes(`${idOf(one)} ${one.rule}`) &&
    after.some((state) => idOf(state.app) === idOf(one) && state.refusal?.includes(`[${one.rule}]`));
  const said = plan.denied
    .filter((one) => one.by === 'plimsoll' && !stopsOnlyPods(one))
    .map((one) => `${idOf(one)} ${one.rule}`);
  const wanting = after.filter(({ app, wanted }) => wanted > 0 || app.kind === 'CronJob').map(({ app }) => idOf(app));
  const stopped = plan.denied.filter((one) => one.stopsPods && wanting.includes(idOf(one))).map(idOf);
  return [
    ...differ(said.filter(isSeen), denials.filter(isSeen)),
    ...(seesPods
      ? differ(
          stopped,
          after.filter(isStopped).map(({ app }) => idOf(app)),
        ).map((one) => `Pods stopped, ${one}`)
      : []),
  ];
}

/** An app shows its token on its Pods, or else on a dry run of its next one. */
function tokens({ scenario, plan, before, after }: Run) {
  const samplesOf = ({ pods, next }: AppState) => (pods.length > 0 ? pods : next ? [next] : []);
  const seen = after.flatMap((state, index) => {
    const isReplaced = scenario.restart === 'delete' || (rolls(state.app) && state.isRestarted);
    const [old, now] = [samplesOf(before[index]!), samplesOf(state)];
    return isReplaced && old.length > 0 && now.length > 0
      ? [{ id: idOf(state.app), isLost: old.some(hasToken) && !now.some(hasToken) }]
      : [];
  });
  const lost = seen.filter(({ isLost }) => isLost).map(({ id }) => id);
  return {
    lost,
    differences: differ(
      plan.lostTokens.map(idOf).filter((id) => seen.some((one) => one.id === id)),
      lost,
    ),
  };
}

/** Trouble is a denial, a quota's new refusal, fewer running Pods than before, or a restart or a CronJob that no longer gets its Pods. */
function hadTrouble({ scenario, before, after, denials }: Run) {
  const isWorse = (state: AppState, index: number) => {
    const old = before[index]!;
    if (scenario.restart === 'rollout' && rolls(state.app)) return !state.isRestarted;
    // Pods that were refused for what they left out may now be short of room instead.
    if (isStopped(old) && !isStopped(state)) return state.pending > 0 || state.isRefused;
    if (isOverQuota(state) && !old.isRefused) return true;
    return running(state) < running(old) || (state.app.kind === 'CronJob' && state.isRefused && !old.isRefused);
  };
  return denials.some((one) => !one.endsWith(' unseen')) || after.some(isWorse);
}

/** Whether a real sidecar, on workloads for which the plan said that it knows of none, explains every difference. */
function isByUnknownSidecar(run: Run, differences: Comparison['differences']) {
  const { scenario, plan, after } = run;
  const injected = scenario.teams.filter(({ hasSidecars }) => hasSidecars).map(({ namespace }) => namespace);
  const named = plan.unknownSidecars.filter(({ namespace }) => injected.includes(namespace)).map(idOf);
  const larger = after.filter(({ app }) => named.includes(idOf(app)));
  if (larger.length === 0 || Object.values(differences).flat().length === 0) return false;
  const asWritten = (state: AppState) => ({
    ...state,
    pods: state.pods.map((pod) => {
      const containers = pod.spec.containers.filter(({ name }: any) => name !== SIDECAR_NAME);
      return { ...pod, spec: { ...pod.spec, containers } };
    }),
  });
  const without = { ...run, after: after.map((state) => (larger.includes(state) ? asWritten(state) : state)) };
  const namespaces = larger.map(({ app }) => app.namespace);
  const fillsQuota = after.some((state) => namespaces.includes(state.app.namespace) && isOverQuota(state));
  const isNoFewer = sum(after.map((state) => state.pending)) >= sum(plan.pending.map(({ least }) => least));
  const explains: Record<string, (difference: string) => boolean> = {
    requests: () => requests(without)?.length === 0,
    pools: () => pools(without)?.length === 0,
    quotas: (one) => namespaces.includes(/^only real: ([^/]+)/.exec(one)?.[1] ?? ''),
    // Larger Pods leave fewer Pending only where a quota admits fewer of them.
    pending: () => fillsQuota || (isNoFewer && larger.some(({ pods }) => pods.length > 0)),
  };
  return Object.entries(differences).every(([aspect, all]) => all.every((one) => explains[aspect]?.(one)));
}

export function compare(run: Run): Comparison {
  const { scenario, plan, exitCode, after, denials } = run;
  const isTrouble = hadTrouble(run);
  const isRolled = scenario.restart === 'rollout';
  const isOpen =
    plan.pending.some(({ certain, least, most }) => !certain && least < most) ||
    (isRolled && plan.stalledRestarts.length > 0);
  const isHedged = plan.verdict === 'possible-trouble' || (plan.verdict === 'fine' && isOpen);
  const isRight =
    exitCode === (plan.verdict === 'fine' ? 0 : 1) && (isHedged || isTrouble === (plan.verdict === 'trouble'));
  // A rolling restart that is stuck leaves old Pods running, so the state that the plan counts is never reached.
  const seesPods = !isRolled || after.every((state) => state.isRestarted);
  const token = tokens(run);
  const aspects = {
    verdict: isRight ? [] : [`said ${plan.verdict} with exit code ${exitCode}, real ${isTrouble ? 'trouble' : 'fine'}`],
    ...(seesPods && { requests: requests(run), pools: pools(run), quotas: quotas(run), pending: pending(run) }),
    denied: denied(run, seesPods),
    tokens: token.differences,
  };
  const seen = {
    'a quota overflow': after.some(isOverQuota),
    'Pending Pods': after.some((state) => state.pending > 0),
    'a denial': denials.length > 0 || after.some(isStopped),
    'a lost token': token.lost.length > 0,
    'a stuck rolling restart': !seesPods,
  };
  const differences = Object.fromEntries(
    Object.entries(aspects).filter((entry): entry is [string, string[]] => entry[1] !== undefined),
  );
  return {
    differences,
    isByUnknownSidecar: isByUnknownSidecar(run, differences),
    seen: Object.entries(seen).flatMap(([what, isSeen]) => (isSeen ? [what] : [])),
    isHedged,
    hasRange: plan.pending.some(({ least, most }) => least < most),
    hadTrouble: isTrouble,
  };
}
