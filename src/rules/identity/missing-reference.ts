import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { indexBy, oncePerList } from '../../base/list-index.ts';
import { nameSome } from '../../base/wording.ts';
import { describeObject, isKind } from '../../kube/core/reference.ts';
import type { DataKeys } from '../../kube/objects/data-keys.ts';
import type { Binding } from '../../kube/objects/rbac.ts';
import type { ScaledObject } from '../../kube/objects/scaled-object.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { KINDS } from '../../snapshot/kinds.ts';
import { isKnown, UnknownState } from '../../snapshot/view.ts';
import { isTopWorkload } from '../../snapshot/workloads.ts';
import { referrerOf, type Referrer } from '../near-miss.ts';
import { isSentByController, workloadOf } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { absentObject, misspeltObject, type ReferrerKind } from './absent-object.ts';
import { needsOf, REFERRED_KINDS, type Need, type ReferredKind } from './pod-references.ts';
import { ignoredPullSecret } from './pull-secret-type.ts';
import { isStockRole } from './stock-rbac.ts';

const options = z.strictObject({
  ignore: z
    .array(
      z.string().regex(new RegExp(`^(?:${REFERRED_KINDS.join('|')})/.`), {
        error: `expected KIND/NAME, where KIND is one of ${REFERRED_KINDS.join(', ')}`,
      }),
    )
    .default([])
    .describe('Objects that something else creates later, as KIND/NAME: Secret/*-tls, or ConfigMap/* for all.'),
});

const NEEDS = [...REFERRED_KINDS, ...WORKLOAD_KINDS, 'RoleBinding', 'ScaledObject'] as const;
type Needed = (typeof NEEDS)[number];
type Lookup = Context<z.infer<typeof options>, Needed>;

const quoted = (words: readonly string[]): string => nameSome(words.map((word) => `"${word}"`));

/** Whoever reads an Event or a CI log may have no right to see what a cluster's Secret holds. */
function describeContents(kind: ReferredKind, held: ReadonlySet<string>, { cluster }: Lookup): string {
  if (kind === 'Secret' && cluster.isLive) return 'no such key';
  return held.size > 0 ? `only ${quoted([...held])}` : 'no keys';
}

function* unmet(
  needs: readonly Need[],
  home: string,
  referrer: Referrer<ReferrerKind> | undefined,
  lookup: Lookup,
): Iterable<Problem> {
  const {
    cluster,
    options: { ignore },
  } = lookup;
  const unproven: ReferredKind[] = [];
  let lacksKeys = false;
  const reported = new Set<string>();
  const contents = new Map<string, string>();
  for (const need of needs) {
    const { kind, name, keys = [], path, user } = need;
    const id = `${kind}/${name}`;
    if (reported.has(id) || fitsAnyGlob(ignore, id)) continue;
    const namespace = KINDS[kind].namespaced ? home : '';
    const coverage = cluster.coverage(kind);
    const search = { cluster, namespace, home, referrer, needs };
    const misspelt = misspeltObject(need, search);
    if (misspelt !== undefined) {
      reported.add(id);
      yield misspelt;
    }
    if (misspelt !== undefined || coverage === 'not-requested') continue;
    const isHeld = isKnown(coverage) || coverage === 'too-large';
    const found = isHeld ? cluster.bestEffort(kind).get(namespace, name) : undefined;
    if (found !== undefined) {
      const ignored = 'otherType' in found ? ignoredPullSecret(need, found as DataKeys, search) : undefined;
      if (ignored !== undefined) {
        reported.add(id);
        yield ignored;
      }
      const held = keys.length > 0 && 'keys' in found ? (found as DataKeys).keys : undefined;
      lacksKeys ||= keys.length > 0 && 'hasTooManyKeys' in found;
      const lacking = held === undefined ? [] : keys.filter((key) => !held.has(key));
      if (held === undefined || lacking.length === 0) continue;
      if (!contents.has(id)) contents.set(id, describeContents(kind, held, lookup));
      yield {
        path,
        message: `${user} needs ${quoted(lacking)} from ${kind} "${name}", which has ${contents.get(id)}`,
        remedy: 'correct the key or add it',
        basis: 'likely',
        absence: { what: 'it', isSuspect: true, kind, read: { kind, namespace, name } },
      };
    } else if (coverage === 'complete') {
      reported.add(id);
      yield absentObject(need, search);
    } else unproven.push(kind);
  }
  // Last, since it ends the rule: one kind that is not known must not hide what the others show.
  for (const kind of unproven) cluster.require(kind, 'complete');
  if (lacksKeys) throw new UnknownState('ConfigMap', 'too-large');
}

function missingRole({ record }: ObjectChange<Binding>, lookup: Lookup): Iterable<Problem> {
  const { namespace, role } = record;
  const { kind, name } = role;
  if (kind !== 'Role' && kind !== 'ClusterRole') return [];
  if (isStockRole({ namespace: kind === 'Role' ? namespace : '', name })) return [];
  const need: Need = { kind, name, path: ['roleRef', 'name'], user: `binding "${record.name}"` };
  return unmet([need], namespace, { kind: 'RoleBinding', name: record.name }, lookup);
}

function missingAuthentication({ record }: ObjectChange<ScaledObject>, lookup: Lookup): Iterable<Problem> {
  const user = `a trigger of ${describeObject(record)}`;
  const needs = record.authentications
    // KEDA's kinds arrive one by one, so this one may only seem to be empty.
    .filter(({ kind }) => lookup.cluster.isInstalled(kind))
    .map(({ kind, name, trigger }): Need => ({
      kind,
      name,
      path: ['spec', 'triggers', trigger, 'authenticationRef'],
      user,
    }));
  return unmet(needs, record.namespace, { kind: 'ScaledObject', name: record.name }, lookup);
}

/** What a custom workload's controller waits for before it creates any Pod. */
function needsOfController(workload: Workload): Need[] {
  const { type, services, templateRef } = workload;
  const user = describeObject(workload);
  const needs = services.map(({ name, path }): Need => ({ kind: 'Service', name, path, user }));
  const kind = REFERRED_KINDS.find((one) => isKind(KINDS[one], templateRef));
  if (kind === undefined || templateRef === undefined) return needs;
  return [...needs, { kind, name: templateRef.name, path: type.paths.templateRef ?? [], user }];
}

function missingForController({ workload }: WorkloadChange, lookup: Lookup): Iterable<Problem> {
  return unmet(needsOfController(workload), workload.namespace, referrerOf(workload), lookup);
}

const byConfigMap = oncePerList((workloads: readonly Workload[]) =>
  indexBy(workloads, ({ configKeys }) => new Set(configKeys.map((wanted) => wanted.slice(0, wanted.indexOf('/'))))),
);

/** The other side of a missing key: the ConfigMap arrives last, or loses the key. */
function* keysStillWanted({ record, old }: ObjectChange<DataKeys>, lookup: Lookup): Iterable<Problem> {
  const { namespace, name, keys: held } = record;
  if (fitsAnyGlob(lookup.options.ignore, `ConfigMap/${name}`)) return;
  if (held === undefined) throw new UnknownState('ConfigMap', 'too-large');
  if (old?.keys !== undefined && [...old.keys].every((key) => held.has(key))) return;
  const prefix = `${name}/`;
  const users = WORKLOAD_KINDS.flatMap(
    (kind) => byConfigMap(lookup.cluster.bestEffort(kind).list(namespace)).get(name) ?? [],
  );
  for (const workload of users.filter(isTopWorkload)) {
    // A Job's template cannot be changed, and most that are stored have run already.
    if (workload.type.pods === 'to-completion') continue;
    const lacking = workload.configKeys
      .flatMap((wanted) => (wanted.startsWith(prefix) ? [wanted.slice(prefix.length)] : []))
      .filter((key) => !held.has(key) && (old === undefined || old.keys?.has(key)));
    if (lacking.length === 0) continue;
    yield {
      path: ['data'],
      message: `new Pods of ${describeObject(workload)} cannot start without ${quoted(lacking)}, which ConfigMap "${name}" lacks`,
      remedy: 'add the key',
      basis: 'likely',
      absence: { what: 'a change to the workload', isSuspect: true, changesWith: workload.type.name },
      twin: { restates: [describeObject(workload)], naming: `ConfigMap "${name}"` },
    };
  }
  lookup.cluster.require('Deployment');
}

export const missingReference = defineRule({
  id: 'missing-reference',
  summary:
    'Finds references to a ServiceAccount, ConfigMap, Secret, key, PVC, class, role or Service that does not exist.',
  why:
    'Kubernetes accepts a workload that names an object which does not exist. Its Pods then wait in ' +
    '`CreateContainerConfigError`, `ContainerCreating` or `Pending`, or are never created. This rule checks ' +
    '`env`, `envFrom`, mounted volumes, projected sources, PVCs, the ServiceAccount, the PriorityClass and ' +
    "RuntimeClass, the role of a binding, and an [Argo Rollout](predictions.md#argo-rollouts)'s Services and " +
    '`workloadRef`. References with `optional: true` pass.\n\n' +
    'The missing object may come later in the same apply, so the rule never denies, and at admission it warns ' +
    'only [with evidence of a mistake](policy.md#objects-that-are-not-there-yet). Without cluster state, `check` ' +
    "reports a name that differs from another manifest's by a typo.\n\n" +
    'A missing image pull Secret gets a warning if the namespace has another one and the Pod names none that ' +
    'exists. Otherwise it is only audited. The kubelet ignores a pull Secret of another type, such as `Opaque`. ' +
    'That gets a warning, unless the Secret is empty or the Pod has another pull Secret.\n\n' +
    'In a cluster, Secrets are looked up only with `--read-secret-names`. The webhook and `scan` know only their ' +
    'names, while `check` and the [second look](events.md) also [check their keys and ' +
    'types](security.md#secrets).',
  defaultMode: 'warn',
  isPrediction: true,
  options,
  needs: NEEDS,
  on: ['no-template'],
  example: {
    state: 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { log-level: info }',
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: shop
      envFrom: [{ configMapRef: { name: features } }]
      env:
        - { name: LOG_LEVEL, valueFrom: { configMapKeyRef: { name: settings, key: loglevel } } }`,
  },

  checkPod(subject, lookup) {
    const { details, namespace } = subject;
    if (details === undefined || isSentByController(subject)) return [];
    const workload = workloadOf(subject);
    return unmet(needsOf(subject, details), namespace, workload && referrerOf(workload), lookup);
  },
  checkWorkload: missingForController,
  checkObject: {
    RoleBinding: missingRole,
    ClusterRoleBinding: missingRole,
    ConfigMap: keysStillWanted,
    ScaledObject: missingAuthentication,
  },
});
