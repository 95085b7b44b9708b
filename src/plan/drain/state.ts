import { valueAt, type JsonObject } from '../../base/decode.ts';
import { InputError } from '../../base/input-error.ts';
import { nameSome } from '../../base/wording.ts';
import { identify } from '../../kube/core/identity.ts';
import { selects } from '../../kube/core/selector.ts';
import { nameKey } from '../../simulate/drain/facts.ts';
import type { KindName } from '../../snapshot/kinds.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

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

  require(snapshot: Snapshot): void {
    if (snapshot.coverage('Pod') === 'unlisted')
      throw new InputError('the state has no Pods; add what `kubectl get pods -A -o yaml` prints');
    const unclear = snapshot.list('Pod', '').filter((pod) => this.#escapesBudget(pod, snapshot));
    if (unclear.length === 0) return;
    throw new InputError(
      `the state has no status.phase for ${unclear.length === 1 ? 'Pod' : 'the Pods'} ${nameSome(unclear.map(nameKey))}, and a PodDisruptionBudget goes by the phase and the Ready condition; save Pods with their status`,
    );
  }
}
