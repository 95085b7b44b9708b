import { valueAt, type JsonObject } from '../../base/decode.ts';
import { InputError } from '../../base/input-error.ts';
import { nameSome } from '../../base/wording.ts';
import { identify } from '../../kube/core/identity.ts';
import { selects } from '../../kube/core/selector.ts';
import type { Node } from '../../kube/objects/node.ts';
import { describePdb } from '../../kube/objects/pdb.ts';
import { isEvicted } from '../../simulate/drain/drain-run.ts';
import { nameKey, type DrainFacts } from '../../simulate/drain/facts.ts';
import type { KindName } from '../../snapshot/kinds.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

const ADD_PODS = 'add what `kubectl get pods -A -o yaml` prints';

function requirePods(snapshot: Snapshot, facts: DrainFacts): void {
  if (snapshot.coverage('Pod') === 'unlisted') throw new InputError(`the state has no Pods; ${ADD_PODS}`);
  const pdb = snapshot
    .list('PodDisruptionBudget', '')
    .find((one) => facts.ofPdb(one)?.currentHealthy && snapshot.list('Pod', one.namespace).length === 0);
  if (pdb === undefined) return;
  throw new InputError(
    `the state has no Pods in namespace "${pdb.namespace}", though ${describePdb(pdb)} counts some; ${ADD_PODS}`,
  );
}

/** The kind that tells where a PVC's data lies, if the state leaves it out. */
function unlistedKindOf(namespace: string, claimName: string, snapshot: Snapshot): KindName | undefined {
  if (snapshot.coverage('PersistentVolumeClaim') === 'unlisted') return 'PersistentVolumeClaim';
  const isBound = snapshot.get('PersistentVolumeClaim', namespace, claimName)?.volumeName !== undefined;
  return isBound && snapshot.coverage('PersistentVolume') === 'unlisted' ? 'PersistentVolume' : undefined;
}

function requireVolumes(snapshot: Snapshot, facts: DrainFacts, nodes: readonly Node[]): void {
  const names = new Set<string | undefined>(nodes.map(({ name }) => name));
  const moving = snapshot
    .list('Pod', '')
    .filter((pod) => names.has(pod.nodeName) && pod.profile.owner && isActive(pod) && isEvicted(pod, facts));
  for (const pod of moving) {
    for (const { persistentVolumeClaim } of facts.ofPod(pod).claims) {
      const claimName = persistentVolumeClaim?.claimName ?? '';
      const kind = unlistedKindOf(pod.namespace, claimName, snapshot);
      if (kind === undefined) continue;
      throw new InputError(
        `the state has no ${kind}s, and PVC "${claimName}" may tie Pod ${nameKey(pod)} to its Node or zone; add what \`kubectl get pvc,pv -A -o yaml\` prints`,
      );
    }
  }
}

/** Refuses state files that lack so much that a drain which hangs would pass for fine. */
export class StateCheck {
  readonly #withoutPhase = new Set<string>();

  note(kind: KindName, object: JsonObject): void {
    if (kind === 'Pod' && !valueAt(object, ['status', 'phase']))
      this.#withoutPhase.add(nameKey(identify(object, 'default')));
  }

  /** A Pod without a phase is read as Pending, and no PDB holds a Pending Pod. */
  #escapesBudget(pod: PodRecord, snapshot: Snapshot): boolean {
    if (pod.nodeName === undefined || pod.state !== 'pending' || !this.#withoutPhase.has(nameKey(pod))) return false;
    const pdbs = snapshot.list('PodDisruptionBudget', pod.namespace);
    return pdbs.some(({ selector }) => selects(selector, pod.profile.labels));
  }

  #requirePhases(snapshot: Snapshot): void {
    const unclear = snapshot.list('Pod', '').filter((pod) => this.#escapesBudget(pod, snapshot));
    if (unclear.length === 0) return;
    throw new InputError(
      `the state has no status.phase for ${unclear.length === 1 ? 'Pod' : 'the Pods'} ${nameSome(unclear.map(nameKey))}, and a PodDisruptionBudget goes by the phase and the Ready condition; save Pods with their status`,
    );
  }

  require(snapshot: Snapshot, facts: DrainFacts, nodes: readonly Node[]): void {
    requirePods(snapshot, facts);
    this.#requirePhases(snapshot);
    requireVolumes(snapshot, facts, nodes);
  }
}
