import { childOf, isJsonObject } from '../../base/decode.ts';

/**
 * What in a container's variables or command lines shows that it needs the API token.
 * - `folder`: the token's folder is named.
 * - `vault-reference`: a variable that Bank-Vaults fills, after logging in with the token.
 */
export type TokenUse = 'folder' | 'vault-reference';

/** `/var/run` is a link to `/run`. */
const FOLDER = /run\/secrets\/kubernetes\.io\/serviceaccount(?![\w-])/;
const VAULT_REFERENCE = /(?:^|\$\{)(?:>>)?vault:/;

function namesFolder(words: unknown): boolean {
  return Array.isArray(words) && words.some((word) => typeof word === 'string' && FOLDER.test(word));
}

function runsWithFolder(handler: unknown): boolean {
  return handler !== undefined && namesFolder(childOf(childOf(handler, 'exec'), 'command'));
}

/** A value such as `vault:8200` is only an address. */
function isVaultReference(value: string): boolean {
  return VAULT_REFERENCE.test(value) && (value.includes('#') || value.endsWith('vault:login'));
}

/** Reads a container as it is on the wire. The values themselves may be secrets, and are not kept. */
export function tokenUseOf(container: unknown): TokenUse | undefined {
  if (!isJsonObject(container)) return undefined;
  const { env, command, args, startupProbe, readinessProbe, livenessProbe, lifecycle } = container;
  if (namesFolder(command) || namesFolder(args)) return 'folder';
  if (runsWithFolder(startupProbe) || runsWithFolder(readinessProbe) || runsWithFolder(livenessProbe)) return 'folder';
  if (runsWithFolder(childOf(lifecycle, 'postStart')) || runsWithFolder(childOf(lifecycle, 'preStop'))) return 'folder';
  if (!Array.isArray(env)) return undefined;
  let use: TokenUse | undefined;
  for (const variable of env) {
    const value = childOf(variable, 'value');
    if (typeof value !== 'string') continue;
    if (FOLDER.test(value)) return 'folder';
    if (isVaultReference(value)) use = 'vault-reference';
  }
  return use;
}

/** Keeps the use when a decoded container is decoded again. */
export function tokenUse(value: unknown): TokenUse | undefined {
  return value === 'folder' || value === 'vault-reference' ? value : undefined;
}
