import { distance } from 'fastest-levenshtein';
import { KINDS } from '../snapshot/kinds.ts';

export interface TypeTypo {
  readonly field: 'apiVersion' | 'kind';
  readonly message: string;
}

/** Shorter names lie close to real ones, as Pod does to Node. */
const MIN_LENGTH_FOR_TYPOS = 9;
const MAX_TYPOS = 2;
const KNOWN = Object.values(KINDS);

function resembles(written: string, kind: string): boolean {
  const letters = written
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^a-z\d]/g, '');
  return distance(letters, kind.toLowerCase()) <= (kind.length < MIN_LENGTH_FOR_TYPOS ? 0 : MAX_TYPOS);
}

/** A type that Kubernetes would refuse, and that would otherwise pass here as one which no rule knows. */
export function typeTypo(apiVersion: string, kind: string): TypeTypo | undefined {
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  const inGroup = KNOWN.filter((known) => known.group === group);
  if (inGroup.length === 0 || inGroup.some((known) => known.kind === kind)) return undefined;
  const meant = inGroup.find((known) => resembles(kind, known.kind));
  if (meant !== undefined) {
    return { field: 'kind', message: `${apiVersion} has no kind ${JSON.stringify(kind)}; write ${meant.kind}` };
  }
  // Nobody can add a kind to a group without a dot in its name.
  const moved = group.includes('.') ? undefined : KNOWN.find((known) => known.kind === kind);
  if (moved === undefined) return undefined;
  const home = [moved.group, moved.version].filter(Boolean).join('/');
  return { field: 'apiVersion', message: `${apiVersion} has no kind "${kind}"; write apiVersion: ${home}` };
}
