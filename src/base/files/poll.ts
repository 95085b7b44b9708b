import { asError } from '../input-error.ts';

export interface PollOptions<Content> {
  /** Reads one file, or several that belong together. Contents are compared as JSON. */
  readonly read: () => Promise<Content>;
  /** Called once for each version of the content, and once for each way in which reading fails. */
  readonly onChange: (content: Content | Error) => void;
  readonly intervalMs: number;
  /** What the caller has already read, which is then no change. */
  readonly known?: Content;
}

/**
 * Follows files until the returned function is called. Reading by name on a timer sees every way a file changes
 * (the symlink swap of a mounted ConfigMap or Secret, a rename, a network mount), which file system events do not.
 */
export function pollFiles<Content>({ read, onChange, intervalMs, known }: PollOptions<Content>): () => void {
  let handled = known === undefined ? undefined : versionOf(known);
  let previous = handled;
  let stopped = false;

  async function poll(): Promise<void> {
    const content = await read().catch(asError);
    if (stopped) return;
    timer.refresh();
    const version = versionOf(content);
    // Half a policy can be valid, and a certificate and its key are written apart, so two reads in a row must agree.
    const isSettledChange = version === previous && version !== handled;
    previous = version;
    if (!isSettledChange) return;
    handled = version;
    onChange(content);
  }

  const timer = setTimeout(() => void poll(), intervalMs).unref();
  return (): void => {
    stopped = true;
    clearTimeout(timer);
  };
}

function versionOf(content: unknown): string {
  return content instanceof Error ? `error ${content.message}` : JSON.stringify(content);
}
