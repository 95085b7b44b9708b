import type { Keyring } from './secret-format.ts';
import { DAY_MS, hostsOf, issueAuthority, issueLeaf, missingHosts, type Authority } from './tls/issue.ts';

const LEAF_MARGIN_MS = 120 * DAY_MS;
/** Longer than a leaf lives, so that none outlives its CA. */
const AUTHORITY_MARGIN_MS = 730 * DAY_MS;

export interface RenewalContext {
  readonly hosts: readonly string[];
  readonly now: number;
  /** What someone has asked to have renewed. */
  readonly request: 'leaf' | 'ca' | undefined;
  /** Whether the keyring's next CA has been trusted for a whole overlap. */
  readonly nextIsTrusted: boolean;
}

export interface Step {
  readonly keyring: Keyring;
  /** For the log. */
  readonly change: string;
}

export async function newKeyring(hosts: readonly string[], now: number, kept?: Authority): Promise<Keyring> {
  const authority = kept ?? (await issueAuthority(now));
  return { authority, leaf: await issueLeaf(authority, hosts, now) };
}

/** The next change that is due, if any. A request is always met by the step returned. */
export async function nextStep(keyring: Keyring, context: RenewalContext): Promise<Step | undefined> {
  const { hosts, now, request, nextIsTrusted } = context;
  const { authority, leaf, next } = keyring;
  const withLeaf = async (names: readonly string[], change: string): Promise<Step> => ({
    keyring: { ...keyring, leaf: await issueLeaf(authority, names, now) },
    change,
  });
  const withNext = async (change: string): Promise<Step> => ({
    keyring: { ...keyring, next: await issueAuthority(now) },
    change,
  });

  if (request === 'ca') return withNext('new CA announced on request');
  if (request === 'leaf') return withLeaf(hosts, 'leaf renewed on request');
  if (next !== undefined && nextIsTrusted) {
    return { keyring: await newKeyring(hosts, now, next), change: 'new CA put to use' };
  }
  if (leaf.notAfter.getTime() - now < LEAF_MARGIN_MS) return withLeaf(hosts, 'leaf renewed before its expiry');
  const missing = missingHosts(leaf, hosts);
  // Its other names stay, or replicas with different flags would replace each other's leaf without end.
  if (missing.length > 0) return withLeaf([...hostsOf(leaf), ...missing], 'hosts added to the leaf');
  const authorityIsOld = authority.notAfter.getTime() - now < AUTHORITY_MARGIN_MS;
  return authorityIsOld && next === undefined ? withNext('new CA announced before the expiry of the old') : undefined;
}
