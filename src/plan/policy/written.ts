import { hash } from 'node:crypto';
import { decodeAt, MalformedError, optionalText, type JsonObject } from '../../base/decode.ts';
import { oncePerKey } from '../../base/memo.ts';
import type { WrittenPod } from '../../engine/replacement.ts';
import { isSentByClient } from '../../kube/core/managed-fields.ts';
import { readMetadata, type Named } from '../../kube/core/metadata.ts';
import { podDetails } from '../../kube/pod/details.ts';
import { workloadTypeOf } from '../../kube/workload/types.ts';
import { templateDetails } from '../../kube/workload/workload.ts';
import { KINDS, type KindName } from '../../snapshot/kinds.ts';

const NODE_NAME = ['spec', 'nodeName'];

/** Keeps what rules read beyond the records, of just the objects that are judged by themselves. */
export class WrittenPods {
  readonly #kept = new Map<string, WrittenPod>();
  /** The Pods of an operator mostly say the same, and then share one copy. */
  readonly #shared = oncePerKey(
    (written: WrittenPod) => hash('sha256', JSON.stringify(written).replaceAll(/kube-api-access-\w{5}/g, ''), 'base64'),
    (written) => written,
  );

  readonly keep = (kind: KindName, object: JsonObject): void => {
    const type = workloadTypeOf(KINDS[kind]);
    if (kind !== 'Pod' && type === undefined) return;
    try {
      const { namespace, name, owner } = readMetadata(object);
      if (workloadTypeOf(owner) !== undefined) return;
      const details = type ? templateDetails(type, object) : decodeAt(object, ['spec'], podDetails);
      const nodeName = isSentByClient(object, NODE_NAME) ? decodeAt(object, NODE_NAME, optionalText) : undefined;
      this.#kept.set(`${kind}/${namespace}/${name}`, this.#shared({ details, nodeName }));
    } catch (error) {
      // The rules that read the field are then reported as skipped.
      if (!(error instanceof MalformedError)) throw error;
    }
  };

  /** An object from a state file may name no namespace. */
  of(kind: KindName, { namespace, name }: Named): WrittenPod | undefined {
    return this.#kept.get(`${kind}/${namespace}/${name}`) ?? this.#kept.get(`${kind}//${name}`);
  }
}
