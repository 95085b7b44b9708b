import type { IncomingMessage } from 'node:http';
import { NATIVE_WORKLOAD_KINDS } from '../kube/workload/types.ts';
import { KINDS, type KindName } from '../snapshot/kinds.ts';
import type { Read } from '../snapshot/snapshot.ts';
import { ApiError, parseJson, type ApiServer, type Negotiation } from './api-server.ts';
import { ListSplitter } from './list-splitter.ts';
import { Pages } from './pages.ts';
import { LIST_TURN_MS, Turns } from './turns.ts';

export const PAGE_SIZE = 250;

export interface RawObject {
  readonly [field: string]: unknown;
  readonly metadata?: { readonly namespace?: string; readonly name?: string; readonly resourceVersion?: string };
}

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: RawObject;
}

interface WatchFailure {
  readonly type: 'ERROR';
  readonly object: { readonly code?: number; readonly message?: string };
}

interface Page {
  readonly metadata?: { readonly resourceVersion?: string; readonly continue?: string };
  readonly items?: unknown;
}

export interface WatchRequest {
  readonly kind: KindName;
  readonly resourceVersion: string;
  readonly seconds: number;
  readonly graceMs: number;
}

interface ListRequest extends Read {
  /** The objects are only cut down to records, so they may lack what no record is made from. */
  readonly forRecords?: boolean;
}

/** No record of theirs rests on who wrote which field, and nothing in them but `managedFields` has a `fieldsV1`. */
const LONGEST_LISTS: ReadonlySet<KindName> = new Set(['Pod', ...NATIVE_WORKLOAD_KINDS]);
/** The API server writes it ahead of the items of a built-in kind. */
const CONTINUE_TOKEN = /"continue":"([\w-]+)"/;

async function visitPage(
  response: IncomingMessage,
  splitter: ListSplitter,
  visit: (object: RawObject) => void,
  onToken: ((token: string) => void) | undefined,
): Promise<Page | null> {
  let isFirst = true;
  const turns = new Turns(LIST_TURN_MS);
  for await (const chunk of response as AsyncIterable<Buffer>) {
    const items = splitter.take(chunk);
    const token = isFirst ? CONTINUE_TOKEN.exec(splitter.envelope)?.[1] : undefined;
    if (token !== undefined) onToken?.(token);
    isFirst = false;
    for (const item of items) {
      visit(parseJson(item) as RawObject);
      if (turns.isOver) await turns.next();
    }
  }
  return parseJson(splitter.envelope) as Page | null;
}

/**
 * Visits every object of a consistent list, a page at a time, and returns the list's resource version.
 * One object is listed by name too, so that no `get` permission is needed and a 404 can only mean a missing kind.
 */
export async function listEach(
  api: ApiServer,
  { kind, namespace, name, forRecords = false }: ListRequest,
  signal: AbortSignal,
  visit: (object: RawObject) => void,
): Promise<string> {
  const query = new URLSearchParams({ limit: String(KINDS[kind].pageSize ?? PAGE_SIZE) });
  const form = formOf(kind, 'PartialObjectMetadataList');
  const { listedOnce } = KINDS[kind];
  if (listedOnce) query.set('fieldSelector', listedOnce.fieldSelector);
  if (name !== undefined) query.set('fieldSelector', `metadata.name=${name.replaceAll(/[\\,=]/g, '\\$&')}`);
  const pages = new Pages((token) => {
    if (token !== undefined) query.set('continue', token);
    return inServedVersion(kind, (version) =>
      api.read(`${collectionPath(kind, version, namespace)}?${query.toString()}`, signal, form),
    );
  });
  const isLong = forRecords && LONGEST_LISTS.has(kind);
  const onToken = isLong ? (token: string): void => pages.askEarly(token) : undefined;
  try {
    for (let token: string | undefined; ;) {
      const page = await visitPage(
        await pages.open(token),
        new ListSplitter({ emptiesFieldSets: isLong }),
        visit,
        onToken,
      );
      // Whatever else answered must not pass for an empty list.
      if (page?.metadata?.resourceVersion === undefined || !(page.items === null || Array.isArray(page.items))) {
        throw new Error('the API server sent something that is not a list');
      }
      if (!page.metadata.continue) return page.metadata.resourceVersion;
      token = page.metadata.continue;
    }
  } finally {
    pages.dropEarly();
  }
}

/** Resolves once the server has accepted the watch. The events end without an error only when the server ends them. */
export async function openWatch(
  api: ApiServer,
  { kind, resourceVersion, seconds, graceMs }: WatchRequest,
  signal: AbortSignal,
): Promise<AsyncIterable<WatchEvent>> {
  const query = new URLSearchParams({
    watch: 'true',
    allowWatchBookmarks: 'true',
    resourceVersion,
    timeoutSeconds: String(seconds),
  });
  const open = (version: string): Promise<IncomingMessage> => {
    const path = `${collectionPath(kind, version, '')}?${query.toString()}`;
    return api.open(path, signal, seconds * 1000 + graceMs, formOf(kind, 'PartialObjectMetadata'));
  };
  return eventsOf(await inServedVersion(kind, open));
}

async function inServedVersion(
  kind: KindName,
  call: (version: string) => Promise<IncomingMessage>,
): Promise<IncomingMessage> {
  const { version, olderVersions = [] } = KINDS[kind];
  return olderVersions.reduce(
    (tried, older) =>
      tried.catch((error: unknown) =>
        error instanceof ApiError && error.status === 404 ? call(older) : Promise.reject(error),
      ),
    call(version),
  );
}

/** It offers no plain JSON to fall back on: a server that cannot leave the content out has to refuse. */
function formOf(kind: KindName, as: string): Negotiation | undefined {
  return KINDS[kind].metadataOnly ? { accept: `application/json;as=${as};g=meta.k8s.io;v=v1` } : undefined;
}

export async function* eventsOf(response: IncomingMessage): AsyncGenerator<WatchEvent> {
  let unfinished = '';
  for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.trim() !== '') yield eventOf(line);
  }
  if (unfinished.trim() !== '') yield eventOf(unfinished);
}

function eventOf(line: string): WatchEvent {
  const event = parseJson(line) as WatchEvent | WatchFailure;
  if (event.type === 'ERROR') throw new ApiError(event.object.code ?? 500, event.object.message ?? 'the watch failed');
  return event;
}

function collectionPath(kind: KindName, version: string, namespace: string): string {
  const { group, resource, namespaced } = KINDS[kind];
  const base = group === '' ? `/api/${version}` : `/apis/${group}/${version}`;
  return `${base}${namespaced && namespace !== '' ? `/namespaces/${encodeURIComponent(namespace)}` : ''}/${resource}`;
}
