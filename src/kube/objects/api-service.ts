import { decodeAt, listOf, shape, text, type JsonObject } from '../../base/decode.ts';
import type { Metadata, Named } from '../core/metadata.ts';

/** One version of an API group that the cluster serves, itself or through an add-on. */
export interface ApiService extends Named {
  readonly group: string;
  /** True unless its status says otherwise. */
  readonly available: boolean;
}

const conditions = listOf(shape<{ type: string; status: string }>({ type: text, status: text }));

export function readApiService(object: JsonObject, { namespace, name }: Metadata): ApiService {
  const available = !decodeAt(object, ['status', 'conditions'], conditions).some(
    ({ type, status }) => type === 'Available' && status === 'False',
  );
  return { namespace, name, group: decodeAt(object, ['spec', 'group'], text), available };
}
