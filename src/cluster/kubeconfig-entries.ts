import {
  decodeAt,
  isJsonObject,
  listOf,
  optional,
  optionalText,
  shape,
  type Decoder,
  type JsonObject,
} from '../base/decode.ts';

/** An unquoted number or boolean is taken as it reads. */
const word: Decoder<string> = (value) =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : (optionalText(value) ?? '');
const words = listOf(word);
const anything: Decoder<unknown> = (value) => value ?? undefined;
/** kubectl reads YAML 1.1, which has more ways to say true. */
const flag: Decoder<boolean> = (value) => /^(?:true|yes|on|y)$/i.test(word(value));
const map: Decoder<JsonObject> = (value) => (isJsonObject(value) ? value : {});
const listsByKey: Decoder<readonly (readonly [string, readonly string[]])[]> = (value) =>
  Object.keys(map(value)).map((key) => [key, decodeAt(value, [key], words)]);

const named = listOf(shape({ name: word, cluster: anything, user: anything, context: anything }));

/** Entries are decoded only once chosen, since kubectl does not mind a half-written one that is not in use. */
export const decodeFile = shape({ clusters: named, users: named, contexts: named, 'current-context': word });

export const decodeContext = shape({ cluster: word, user: word, namespace: word });

export const decodeCluster = shape({
  server: word,
  'tls-server-name': word,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': word,
  'certificate-authority-data': word,
  'proxy-url': word,
  'disable-compression': flag,
  extensions: listOf(shape({ name: word, extension: anything })),
});

const decodeExec = shape({
  apiVersion: word,
  command: word,
  args: words,
  env: listOf(shape({ name: word, value: word })),
  installHint: word,
  interactiveMode: word,
  provideClusterInfo: flag,
});

export const decodeUser = shape({
  'client-certificate': word,
  'client-certificate-data': word,
  'client-key': word,
  'client-key-data': word,
  token: word,
  tokenFile: word,
  // The JavaScript client's spelling.
  'token-file': word,
  username: word,
  password: word,
  as: word,
  'as-uid': word,
  'as-groups': words,
  'as-user-extra': listsByKey,
  'auth-provider': optional(shape({ name: word, config: map })),
  exec: optional(decodeExec),
});

export type ClusterEntry = ReturnType<typeof decodeCluster>;
export type UserEntry = ReturnType<typeof decodeUser>;
export type ExecConfig = ReturnType<typeof decodeExec>;
