import type { JsonObject } from '../base/decode.ts';
import { fitsAnyGlob } from '../base/glob.ts';
import { formatPath } from '../base/path.ts';
import { Budget } from '../engine/budget.ts';
import type { Environment, Evaluation } from '../engine/evaluation.ts';
import { repeatsAmong } from '../engine/said-once.ts';
import { isChecked } from '../engine/subjects/object.ts';
import { evaluateStored, type Stored } from '../engine/subjects/stored.ts';
import { isKind, ownerKey, REPLICA_SET, type ObjectReference } from '../kube/core/reference.ts';
import { WORKLOAD_KINDS, workloadTypeOf } from '../kube/workload/types.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { About, Report } from '../report/report.ts';
import { KIND_NAMES, KINDS, type KindName } from '../snapshot/kinds.ts';
import type { PodRecord } from '../snapshot/pod-record.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';

/** Their findings only name the workloads that they break, and a scan judges those themselves. */
const CONSTRAINTS: readonly KindName[] = ['ResourceQuota', 'LimitRange'];
/** A finding about two objects goes to the first: a PDB, then an autoscaler, then a workload. */
export const OBJECT_KINDS: readonly KindName[] = KIND_NAMES.filter(
  (kind) => isChecked(kind) && !CONSTRAINTS.includes(kind),
).toSorted((a, b) => Number(b === 'PodDisruptionBudget') - Number(a === 'PodDisruptionBudget'));

export interface Scope {
  readonly namespaces: readonly string[];
  /** Whether to judge the objects outside any namespace too. */
  readonly clusterWide: boolean;
  readonly objectOf?: (stored: Stored) => JsonObject | undefined;
}

export function wholeCluster(snapshot: Snapshot, excluded: readonly string[]): Scope {
  const names = snapshot.list('Namespace', '').map(({ name }) => name);
  return { namespaces: names.filter((name) => !fitsAnyGlob(excluded, name)).toSorted(), clusterWide: true };
}

/** Whether a workload that we know makes this object, and so answers for it. */
function isMadeBy(owner: ObjectReference | undefined, namespace: string, snapshot: Snapshot): boolean {
  const type = workloadTypeOf(owner);
  return owner !== undefined && type !== undefined && !!snapshot.get(type.name, namespace, owner.name);
}

function standsForItself(workload: Workload, snapshot: Snapshot): boolean {
  const { owner, namespace, replicas, deleting } = workload;
  // An operator may keep its past revisions as empty ReplicaSets.
  const isPastRevision = owner !== undefined && isKind(workload, REPLICA_SET) && replicas === 0;
  return !deleting && !isPastRevision && !isMadeBy(owner, namespace, snapshot);
}

/** One pass over a cluster. It is taken a step at a time, and the snapshot may change between steps. */
export class Walk {
  readonly #environment: Environment;
  readonly #scope: Scope;
  readonly #clock: (() => number) | undefined;
  readonly #entries: Omit<Report, 'summary'> = { findings: [], skipped: [], exceptions: [], errors: [] };
  /** Within the current namespace: who has made each statement. */
  readonly #said = new Map<string, string>();
  #findingsSifted = 0;
  #objects = 0;
  namespacesDone = 0;

  /** Given a clock of CPU time, each object has the budget of a review. */
  constructor(environment: Environment, scope: Scope, clock?: () => number) {
    this.#clock = clock;
    this.#environment = environment;
    this.#scope = scope;
  }

  get report(): Report {
    return { ...this.#entries, summary: { objects: this.#objects } };
  }

  /** Each step judges one object at most. */
  *steps(): Generator<void> {
    const { snapshot } = this.#environment;
    for (const namespace of this.#scope.namespaces) {
      yield this.#judge({ kind: 'Namespace', namespace: '', name: namespace });
      yield* this.#judgeObjects(namespace);
      for (const workload of WORKLOAD_KINDS.flatMap((kind) => snapshot.list(kind, namespace))) {
        if (standsForItself(workload, snapshot))
          this.#judge({ kind: workload.type.name, namespace, name: workload.name });
        yield;
      }
      for (const pod of snapshot.list('Pod', namespace)) yield this.#judgePod(pod);
      this.#endNamespace();
      // The indexes that rules build of every namespace would add a fifth to the cache.
      snapshot.forgetLists?.(namespace);
      this.namespacesDone += 1;
    }
    if (this.#scope.clusterWide) yield* this.#judgeObjects('');
    this.#endNamespace();
  }

  #endNamespace(): void {
    const { findings } = this.#entries;
    const latest = findings.splice(this.#findingsSifted);
    const repeats = repeatsAmong(latest);
    for (const finding of latest) if (!repeats.has(finding)) findings.push(finding);
    this.#findingsSifted = findings.length;
    this.#said.clear();
  }

  *#judgeObjects(namespace: string): Generator<void> {
    for (const kind of OBJECT_KINDS.filter((one) => KINDS[one].namespaced === (namespace !== ''))) {
      const names = this.#environment.snapshot.list(kind, namespace).map(({ name }) => name);
      for (const name of names.toSorted()) {
        yield this.#judge({ kind, namespace, name }, (statement) => {
          if (!this.#said.has(statement)) this.#said.set(statement, kind);
          return this.#said.get(statement) === kind;
        });
      }
    }
  }

  /** Among the Pods of an owner that we cannot read, such as an operator's, the first speaks for the rest. */
  #judgePod({ namespace, name, state, profile: { owner } }: PodRecord): void {
    if (state === 'terminating' || isMadeBy(owner, namespace, this.#environment.snapshot)) return;
    this.#judge({ kind: 'Pod', namespace, name }, (statement) => {
      if (owner === undefined) return true;
      const key = `${ownerKey(namespace, owner)} ${statement}`;
      if (!this.#said.has(key)) this.#said.set(key, name);
      return this.#said.get(key) === name;
    });
  }

  #judge({ kind, namespace, name }: Stored, isNews = (statement: string): boolean => !this.#said.has(statement)): void {
    const stored = { kind, namespace, name };
    const budget = this.#clock && new Budget(this.#clock);
    const judge = (): Evaluation =>
      evaluateStored({ ...stored, object: this.#scope.objectOf?.(stored) }, { ...this.#environment, budget });
    const evaluation = budget ? budget.charge(judge) : judge();
    this.#objects += 1;
    for (const finding of evaluation.findings) {
      if (isNews(`${finding.rule} ${finding.message}`)) this.#entries.findings.push(finding);
    }
    this.#addUnjudged(evaluation, { kind: KINDS[kind].kind, namespace, name });
  }

  #addUnjudged({ skipped, exceptions, errors, malformed }: Evaluation, about: About): void {
    const entries = this.#entries;
    const object = `${about.kind} "${about.namespace && `${about.namespace}/`}${about.name}"`;
    for (const { rule, reason } of skipped) entries.skipped.push({ rule, reason, ...about });
    for (const one of exceptions) entries.exceptions.push({ ...one, ...about });
    if (malformed) entries.errors.push({ message: `${object} cannot be read at ${formatPath(malformed.path)}` });
    for (const { rule, reason } of errors) {
      entries.errors.push({ rule, message: `[${rule}] failed on ${object}, which is a fault in Plimsoll: ${reason}` });
    }
  }
}
