import { childOf, isJsonObject } from '../../base/decode.ts';

/**
 * What in a container's variables or command lines shows that it needs the API token.
 * - `folder`: the token's folder is named.
 * - `vault-reference`: a variable that Bank-Vaults fills, after logging in with the token.
 */
export type TokenUse = 'folder' | 'vault-reference';

/** `/var/run` is a link to `/run`. */
const FOLDER = /run\/secrets\/kubernetes\.io\/serviceaccount(?![\w-])/;
const SHORTEST_FOLDER = 'run/secrets/kubernetes.io/serviceaccount'.length;
const VAULT_REFERENCE = /(?:^|\$\{)(?:>>)?vault:/;

function hasFolder(text: string): boolean {
  return text.length >= SHORTEST_FOLDER && FOLDER.test(text);
}

function namesFolder(words: unknown): boolean {
  return Array.isArray(words) && words.some((word) => typeof word === 'string' && hasFolder(word));
}

function runsWithFolder(handler: unknown): boolean {
  return handler !== undefined && namesFolder(childOf(childOf(handler, 'exec'), 'command'));
}

/** A value such as `vault:8200` is only an address. */
function isVaultReference(value: string): boolean {
  return (value.includes('#') || value.endsWith('vault:login')) && VAULT_REFERENCE.test(value);
}

/** Reads a container as it is on the wire. The values themselves may be secrets, and are not kept. */
export function tokenUseOf(container: unknown): TokenUse | undefined {
  if (!isJsonObject(container)) return undefined;
  const { env, command, args, startupProbe, readinessProbe, livenessProbe, lifecycle } = container;
  if (namesFolder(command) || namesFolder(args)) return 'folder';
  if (runsWithFolder(startupProbe) || runsWithFolder(readinessProbe) || runsWithFolder(livenessProbe)) return 'folder';
  if (isJsonObject(lifecycle) && Object.values(lifecycle).some(runsWithFolder)) return 'folder';
  if (!Array.isArray(env)) return undefined;
  let use: TokenUse | undefined;
  for (const variable of env) {
    const value = isJsonObject(variable) ? variable['value'] : undefined;
    if (typeof value !== 'string') continue;
    if (hasFolder(value)) return 'folder';
    if (isVaultReference(value)) use = 'vault-reference';
  }
  return use;
}

/** Keeps the use when a decoded container is decoded again. */
export function tokenUse(value: unknown): TokenUse | undefined {
  return value === 'folder' || value === 'vault-reference' ? value : undefined;
}
