import * as z from 'zod';
import { oncePerKey } from '../../base/memo.ts';
import type { Path } from '../../base/path.ts';
import { isHelmRelease } from '../../kube/core/release.ts';
import { minReplicasPath, type Autoscaler } from '../../kube/objects/autoscaler.ts';
import { describePdb, keepsEveryPod, selectorKeyOf, type Pdb } from '../../kube/objects/pdb.ts';
import { isScalable } from '../../kube/workload/types.ts';
import { hasParent, type Workload } from '../../kube/workload/workload.ts';
import { podLabelsOf } from '../../simulate/controller/pod-labels.ts';
import { blockageOf, type Blockage } from '../../simulate/disruption/blockage.ts';
import { membersOf, PDB_NEEDS, pdbsNear, podCount, selectsTemplate } from '../../simulate/disruption/members.ts';
import { targetOf } from '../../snapshot/autoscalers.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { describeBlockage } from './wording.ts';

const options = z.strictObject({
  allowSinglePod: z
    .boolean()
    .default(false)
    .describe('Pass a budget over a single Pod, for teams that hold drains on purpose until someone moves it.'),
});

type PdbContext = Context<z.infer<typeof options>, (typeof PDB_NEEDS)[number]>;

function isAllowed({ members }: Blockage, { options: { allowSinglePod } }: PdbContext): boolean {
  return allowSinglePod && members.reduce((sum, member) => sum + podCount(member), 0) === 1;
}

function problemOf(pdb: Pdb, blockage: Blockage, path: Path): Problem {
  const { reason, remedy } = describeBlockage(pdb, blockage);
  const message = `${describePdb(pdb)} will block drains: ${reason}`;
  return { path, message, remedy, key: pdb.name, basis: 'likely', twin: { id: pdb.name } };
}

/** The blocked PDBs over a workload. */
function* blockedOver(workload: Workload, context: PdbContext): Generator<[Pdb, Blockage]> {
  const { cluster } = context;
  context.endGate();
  const membersUnder = oncePerKey(selectorKeyOf, (pdb: Pdb) => membersOf(cluster, pdb, { proposed: workload }));
  for (const pdb of pdbsNear(cluster, workload.namespace, [podLabelsOf(workload)])) {
    if (!selectsTemplate(pdb, workload)) continue;
    const blockage = blockageOf(pdb, membersUnder(pdb));
    if (blockage !== undefined && !isAllowed(blockage, context)) yield [pdb, blockage];
  }
  cluster.require('PodDisruptionBudget');
}

function* checkAutoscaler({ record }: ObjectChange<Autoscaler>, context: PdbContext): Generator<Problem> {
  const workload = targetOf(context.cluster, record);
  if (workload === undefined) return;
  for (const [pdb, blockage] of blockedOver(workload, context)) {
    // What no minimum can cure has been said of the PDB and the workload.
    if (blockage.cause === 'count') yield problemOf(pdb, blockage, minReplicasPath(record));
  }
}

function* checkPdb({ record: pdb }: ObjectChange<Pdb>, context: PdbContext): Generator<Problem> {
  const { cluster } = context;
  if (pdb.selector === undefined) return;
  const members = membersOf(cluster, pdb);
  // Where a selector misses the workloads that are there, it is the selector that needs the attention.
  const isFirst = members.length === 0 && topWorkloads(cluster, pdb.namespace).length === 0;
  const blockage: Blockage | undefined =
    isFirst && keepsEveryPod(pdb) ? { cause: 'setting', members } : blockageOf(pdb, members);
  if (blockage !== undefined && !isAllowed(blockage, context)) {
    const field = (['minAvailable', 'maxUnavailable'] as const).filter((name) => pdb[name] !== undefined);
    const problem = problemOf(pdb, blockage, ['spec', ...field]);
    yield blockage.cause === 'setting' ? { ...problem, basis: 'policy' } : problem;
  }
  cluster.require('Pod');
}

export const pdbBlocksDrain = defineRule({
  id: 'pdb-blocks-drain',
  summary: 'Finds PodDisruptionBudgets that allow no eviction.',
  why:
    'A drain evicts Pods and waits for as long as a budget refuses, which stalls Node upgrades and scale-down. ' +
    'This rule counts all the Pods that the budget selects and assumes that they are ready. Each workload counts ' +
    "with its replicas, or with its autoscaler's minimum (1 if that is 0). Percentages round up. `maxUnavailable` " +
    'and percentages work only for Pods whose controller has replicas, so one Pod of a Job or a DaemonSet under ' +
    'such a budget blocks the eviction of all the others.\n\n' +
    'In `enforce`, a budget is denied only if no number of replicas would satisfy it. Other cases may be fixed by ' +
    'an object that is applied later.',
  defaultMode: 'warn',
  options,
  needs: PDB_NEEDS,
  on: ['scale-down'],
  example: {
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 4
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: nginx }] }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 8`,
    manifest: `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  minAvailable: 51%
  selector: { matchLabels: { app: web } }`,
  },

  *checkWorkload({ workload, old }, context) {
    if (hasParent(workload)) return;
    for (const [pdb, blockage] of blockedOver(workload, context)) {
      const own = blockage.members.find((member) => member.workload === workload);
      const { paths } = workload.type;
      const isCounted = blockage.cause === 'count' && isScalable(workload.type);
      const path = (isCounted && paths.replicas) || [...paths.template, 'metadata', 'labels'];
      const problem = problemOf(pdb, blockage, path);
      const awaitsAutoscaler = isCounted && old === undefined && own?.autoscaler === undefined;
      // A chart with an autoscaler leaves out `replicas`, which then is 1, and Helm sends the autoscaler afterwards.
      const isSuspect = workload.replicas !== 1 || !workload.releases.some(isHelmRelease);
      yield awaitsAutoscaler ? { ...problem, absence: { what: 'an autoscaler', isSuspect } } : problem;
    }
  },

  checkObject: {
    PodDisruptionBudget: checkPdb,
    HorizontalPodAutoscaler: checkAutoscaler,
    ScaledObject: checkAutoscaler,
  },
});
