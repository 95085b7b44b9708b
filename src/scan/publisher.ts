import { decodeAt, listOf, optional, shape, text, textMap, type StringMap } from '../base/decode.ts';
import { ApiError, reasonOf, type Write } from '../cluster/api-server.ts';
import { pause } from '../cluster/back-off.ts';
import type { ReconcilerContext } from '../cluster/object-reconciler.ts';
import { REPORT_APIS, type ReportGroup } from './options.ts';
import { contentOf, digestOf, type Entries } from './report-objects.ts';

const DIGEST = 'plimsoll.dev/digest';
const MANAGED_BY = 'app.kubernetes.io/managed-by';
const ONLY_METADATA = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
/** At most 20 writes a second. */
const WRITE_GAP_MS = 50;
/** After this many in a row, the rest would fail too. */
const MAX_FAILURES = 5;

interface ListedMetadata {
  readonly namespace: string;
  readonly annotations: StringMap;
}

const listed = listOf(
  shape<{ metadata: ListedMetadata }>({ metadata: shape<ListedMetadata>({ namespace: text, annotations: textMap }) }),
);

export type WriteResult = 'written' | 'deleted' | 'failed';

export interface Publication {
  readonly name: string;
  readonly ownerReferences: readonly object[];
  /** By namespace, with the empty string for the cluster. */
  readonly homes: ReadonlyMap<string, Entries>;
  readonly mayWrite: () => boolean;
  readonly count: (result: WriteResult) => void;
}

/** Keeps one report per namespace, and one for the cluster, in one of the two report APIs. */
export class Publisher {
  readonly #group: ReportGroup;
  readonly #context: ReconcilerContext;
  #failuresInARow = 0;

  constructor(group: ReportGroup, context: ReconcilerContext) {
    this.#group = group;
    this.#context = context;
  }

  /** Never rejects. Where the CRDs are not installed, it does nothing. */
  async publish(publication: Publication): Promise<void> {
    for (const isNamespaced of [true, false]) {
      this.#failuresInARow = 0;
      try {
        await this.#publishKind(isNamespaced, publication);
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 404)) this.#fail(error, undefined, publication);
      }
    }
  }

  #pathOf(isNamespaced: boolean, namespace = ''): string {
    const { version, kind } = REPORT_APIS[this.#group];
    const within = namespace === '' ? '' : `/namespaces/${namespace}`;
    return `/apis/${this.#group}/${version}${within}/${isNamespaced ? '' : 'cluster'}${kind.toLowerCase()}s`;
  }

  /** What is stored says what it holds, so a new leader rewrites nothing. One without a digest is not ours. */
  async #storedDigests(isNamespaced: boolean, name: string): Promise<Map<string, string | undefined>> {
    const { api, stopped } = this.#context;
    const digests = new Map<string, string | undefined>();
    const query = new URLSearchParams({ fieldSelector: `metadata.name=${name}`, limit: '250' });
    for (;;) {
      const page = await api.json(`${this.#pathOf(isNamespaced)}?${query.toString()}`, stopped, ONLY_METADATA);
      for (const { metadata } of decodeAt(page, ['items'], listed)) {
        digests.set(metadata.namespace, metadata.annotations[DIGEST]);
      }
      const next = decodeAt(page, ['metadata', 'continue'], optional(text));
      if (!next) return digests;
      query.set('continue', next);
    }
  }

  async #publishKind(isNamespaced: boolean, publication: Publication): Promise<void> {
    const { name, ownerReferences, homes, mayWrite } = publication;
    const { version, kind } = REPORT_APIS[this.#group];
    const stored = await this.#storedDigests(isNamespaced, name);
    const wanted = [...homes.keys()].filter((home) => (home !== '') === isNamespaced);
    for (const namespace of new Set([...wanted, ...stored.keys()])) {
      if (!mayWrite() || this.#failuresInARow >= MAX_FAILURES) return;
      const path = `${this.#pathOf(isNamespaced, namespace)}/${name}`;
      const entries = homes.get(namespace);
      if (entries === undefined) {
        const deletion = { method: 'DELETE', contentType: 'application/json', body: {} } as const;
        if (stored.get(namespace) !== undefined) await this.#write(path, deletion, namespace, publication);
        continue;
      }
      const content = contentOf(entries);
      const digest = digestOf([content, ownerReferences]);
      if (stored.get(namespace) === digest) {
        await pause(0, this.#context.stopped);
        continue;
      }
      const body = {
        apiVersion: `${this.#group}/${version}`,
        kind: `${isNamespaced ? '' : 'Cluster'}${kind}`,
        metadata: { name, labels: { [MANAGED_BY]: 'plimsoll' }, annotations: { [DIGEST]: digest }, ownerReferences },
        ...content,
      };
      const apply = { method: 'PATCH', contentType: 'application/apply-patch+yaml', body } as const;
      await this.#write(`${path}?fieldManager=plimsoll&force=true`, apply, namespace, publication);
    }
  }

  async #write(path: string, write: Write, namespace: string, publication: Publication): Promise<void> {
    const { api, stopped } = this.#context;
    try {
      await api.json(path, stopped, write);
      publication.count(write.method === 'DELETE' ? 'deleted' : 'written');
      this.#failuresInARow = 0;
    } catch (error) {
      // A namespace on its way out takes nothing new, and its report goes with it.
      const isGone = error instanceof ApiError && (error.status === 404 || error.message.includes('being terminated'));
      if (!isGone) this.#fail(error, namespace, publication);
    }
    await pause(WRITE_GAP_MS, stopped);
  }

  #fail(error: unknown, namespace: string | undefined, { count }: Publication): void {
    const { log, stopped } = this.#context;
    if (stopped.aborted) return;
    this.#failuresInARow += 1;
    count('failed');
    log.warn({ group: this.#group, namespace, reason: reasonOf(error) }, 'report could not be written');
  }
}
