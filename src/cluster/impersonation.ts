import type { UserEntry } from './kubeconfig-entries.ts';

/** The headers for a kubeconfig's `as`, `as-uid`, `as-groups` and `as-user-extra`. */
export function impersonationHeaders(user: UserEntry): Record<string, string[]> {
  const wanted: (readonly [string, readonly string[]])[] = [
    ['Impersonate-User', user.as ? [user.as] : []],
    ['Impersonate-Uid', user['as-uid'] ? [user['as-uid']] : []],
    ['Impersonate-Group', user['as-groups']],
    ...user['as-user-extra'].map(([key, values]) => [`Impersonate-Extra-${escapeKey(key)}`, values] as const),
  ];
  const given = wanted.filter(([, values]) => values.length > 0);
  if (given.length > 0 && !user.as) {
    throw new Error('the kubeconfig sets as-groups, as-uid or as-user-extra, but no user to act as; set "as" too');
  }
  return Object.fromEntries(given.map(([name, values]) => [name, values.map(asUtf8Bytes)]));
}

/** The API server undoes this, so a key may hold what the name of a header may not, such as a slash. */
function escapeKey(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

/** Node writes each character of a header as one byte, and the API server reads UTF-8. */
function asUtf8Bytes(value: string): string {
  return Buffer.from(value).toString('latin1');
}
