import * as z from 'zod';
import { describePdb, type Pdb } from '../../kube/objects/pdb.ts';
import type { Path } from '../../base/path.ts';
import { cohortsOf, podLabelsOf } from '../../kube/workload/pod-labels.ts';
import { formatSelector, selects, type LabelSelector } from '../../kube/core/selector.ts';
import { describeWorkload, isWorkloadKind, templatePath } from '../../kube/workload/workload.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { defineRule, type Problem } from '../rule.ts';
import { nameSome } from '../../base/wording.ts';
import {
  BUDGET_NEEDS,
  budgetsNear,
  membersOf,
  POD_SOURCES,
  selectsTemplate,
  sizeOf,
  type BudgetView,
} from './members.ts';
import { nearMiss } from './near-miss.ts';

const PATH = ['spec', 'selector'];

function selectorsOf(budgets: readonly Pdb[]): LabelSelector[] {
  return budgets.flatMap(({ selector }) => selector ?? []);
}

// A release that renames a budget creates the new one before it deletes the old, hence the ceiling.
function overlap(budgets: readonly Pdb[], titles: readonly string[], path: Path): Problem {
  const names = nameSome(budgets.map(({ name }) => `"${name}"`).toSorted());
  return {
    path,
    message: `PodDisruptionBudgets ${names} overlap on ${nameSome(titles)}, and a Pod under two budgets cannot be evicted`,
    remedy: 'narrow the selectors, or keep only one budget',
    ceiling: 'warn',
  };
}

function selectsNothing(cluster: BudgetView, budget: Pdb, selector: LabelSelector): Problem {
  // State files list only the kinds that a namespace has, so one listed kind shows that they cover its workloads.
  cluster.expectComplete(POD_SOURCES.find((kind) => cluster.coverage(kind) === 'complete') ?? 'Deployment');
  const near = nearMiss(selector, topWorkloads(cluster, budget.namespace));
  return {
    path: PATH,
    message: `${describePdb(budget)} protects nothing: no Pod or template matches "${formatSelector(selector)}"${near ? `, but ${near}` : ''}`,
    remedy: "match the labels of the workload's Pod template, unless that workload simply comes later",
    ceiling: 'warn',
  };
}

export const pdbSelector = defineRule({
  id: 'pdb-selector',
  summary: 'Finds PodDisruptionBudgets whose selector is absent, empty, matches nothing or overlaps another.',
  why:
    'A budget without a selector, or with a mistyped one, protects no Pod, and nothing says so. An empty selector ' +
    'covers the whole namespace. A Pod under two budgets cannot be evicted at all, however generous they are. ' +
    'In `enforce`, only an absent or empty selector is denied.',
  defaultMode: 'warn',
  options: z.strictObject({
    allowEmpty: z
      .boolean()
      .default(false)
      .describe('Pass `selector: {}`, for teams that keep one budget per namespace.'),
  }),
  needs: BUDGET_NEEDS,
  example: {
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: invoicer }
spec:
  replicas: 2
  template:
    metadata: { labels: { app: invoicer } }
    spec: { containers: [{ name: app, image: nginx }] }`,
    manifest: `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: invoicer }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { app: invoicr } }`,
  },

  *checkPod({ namespace, pod, workload, fromController, isStored }, { cluster }) {
    if (workload || fromController || isStored) return;
    const { labels } = pod.metadata;
    const covering = budgetsNear(cluster, namespace, [labels]).filter(({ selector }) => selects(selector, labels));
    if (covering.length > 1) yield overlap(covering, ['the Pod'], ['metadata', 'labels']);
    cluster.expectKnown('PodDisruptionBudget');
  },

  *checkWorkload({ workload, old }, { cluster }) {
    if (workload.owner !== undefined && isWorkloadKind(workload.owner.kind)) return;
    const path = [...templatePath(workload.kind), 'metadata', 'labels'];
    const budgets = budgetsNear(cluster, workload.namespace, [workload, old ?? workload].map(podLabelsOf));
    const covering = budgets.filter((budget) => selectsTemplate(budget, workload));
    if (covering.length > 1) {
      const shared = cohortsOf(workload, sizeOf(cluster, workload).size, selectorsOf(covering))
        .map(({ labels, pods }) => covering.filter(({ selector }) => pods > 0 && selects(selector, labels)))
        .find(({ length }) => length > 1);
      if (shared !== undefined) yield overlap(shared, [describeWorkload(workload)], path);
    }
    for (const budget of budgets) {
      if (old === undefined || covering.includes(budget) || !selectsTemplate(budget, old)) continue;
      if (membersOf(cluster, budget, { proposed: workload }).length > 0) continue;
      yield {
        path,
        message: `${describePdb(budget)} will protect nothing, as ${describeWorkload(workload)} no longer matches "${formatSelector(budget.selector ?? {})}"`,
        remedy: "keep the labels or change the budget's selector, unless that change simply comes later",
        ceiling: 'warn',
      };
    }
    cluster.expectKnown('PodDisruptionBudget');
  },

  checkObject: {
    *PodDisruptionBudget({ record: budget }, { cluster, options }) {
      const { selector } = budget;
      const byItself = { path: PATH, remedy: 'select the labels of one workload', standsAlone: true };
      if (selector === undefined) {
        yield { ...byItself, message: `${describePdb(budget)} has no selector, so it protects nothing` };
        return;
      }
      const isEmpty = formatSelector(selector) === '';
      if (isEmpty && !options.allowEmpty) {
        yield {
          ...byItself,
          message: `${describePdb(budget)} has an empty selector, so it covers every Pod in the namespace`,
        };
      }
      cluster.expectReadable('PodDisruptionBudget');
      const selected = membersOf(cluster, budget);
      const labelSets = selected.flatMap(({ cohorts }) => cohorts.map(({ labels }) => labels));
      const others = budgetsNear(cluster, budget.namespace, labelSets).filter(({ name }) => name !== budget.name);
      const members = others.length === 0 ? selected : membersOf(cluster, budget, { others: selectorsOf(others) });
      if (members.length === 0 && !isEmpty) yield selectsNothing(cluster, budget, selector);
      for (const other of others) {
        const shared = members.filter(({ cohorts }) =>
          cohorts.some(({ labels, pods }) => pods > 0 && selects(other.selector, labels)),
        );
        if (shared.length > 0)
          yield overlap(
            [budget, other],
            shared.map(({ title }) => title),
            PATH,
          );
      }
      cluster.expectKnown('Pod');
    },
  },
});
