import { valueAt } from '../base/decode.ts';
import { InputError } from '../base/input-error.ts';
import { ApiError, ApiServer, reasonOf } from './api-server.ts';
import { credentialsFor, type ClusterChoice } from './read-cluster.ts';
import { DEFAULT_TIMING } from './timing.ts';

const PARALLEL_READS = 6;

export interface Discovery {
  /** As in `v1.34.3-eks-4096722`. */
  readonly version: string;
  /** Both `apps/v1` and `apps/v1/Deployment`. */
  readonly apis: string[];
  /** Versions of groups that would not list their kinds, as when the server behind an APIService is down. */
  readonly unlisted: string[];
}

function itemsAt(value: unknown, key: string): unknown[] {
  const items = valueAt(value, [key]);
  return Array.isArray(items) ? items : [];
}

function textsOf(items: readonly unknown[], key: string): string[] {
  return items.map((item) => valueAt(item, [key])).filter((text) => typeof text === 'string');
}

/** Reads what the cluster serves, which every user may. Throws an InputError if it cannot be read. */
export async function discover(cluster: ClusterChoice): Promise<Discovery> {
  const credentials = credentialsFor(cluster);
  const api = new ApiServer(credentials, DEFAULT_TIMING.requestSilenceMs);
  const get = (path: string): Promise<unknown> => api.json(path, new AbortController().signal);
  try {
    const [version] = textsOf([await get('/version')], 'gitVersion');
    if (version === undefined) throw new Error('it does not tell its version');
    const versions = itemsAt(await get('/apis'), 'groups').flatMap((group) => itemsAt(group, 'versions'));
    const groupVersions = ['v1', ...textsOf(versions, 'groupVersion')];
    const apis = new Set(groupVersions);
    const unlisted: string[] = [];
    const queue = groupVersions.values();
    const work = async (): Promise<void> => {
      for (const one of queue) {
        const list = await get(one === 'v1' ? '/api/v1' : `/apis/${one}`).catch((error: unknown) => {
          if (!(error instanceof ApiError)) throw error;
          unlisted.push(one);
        });
        for (const kind of textsOf(itemsAt(list, 'resources'), 'kind')) apis.add(`${one}/${kind}`);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_READS }, work));
    return { version, apis: [...apis].sort(), unlisted: unlisted.sort() };
  } catch (error) {
    throw new InputError(`cannot read the APIs of the cluster at ${credentials.server.origin}: ${reasonOf(error)}`);
  } finally {
    api.close();
  }
}
