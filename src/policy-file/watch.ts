import { pollFiles } from '../base/files/poll.ts';
import { readTextFile } from '../base/files/read.ts';
import { asError, InputError } from '../base/input-error.ts';
import type { Policy } from '../policy/policy.ts';
import { isBlankPolicy, parsePolicy } from './load.ts';

export interface PolicyWatcher {
  onLoaded(policy: Policy): void;
  /** Called once for each bad version of the file. The last good policy stays in force. */
  onRejected(error: Error): void;
}

const POLL_MS = 400;
const BLANK = 'sets nothing, as if emptied or half written; to return to the default policy, write `rules: {}`';

/** Follows a policy file until the returned function is called. */
export function watchPolicy(file: string, current: Policy, watcher: PolicyWatcher, pollMs = POLL_MS): () => void {
  let digest = current.digest;
  let rejected = false;

  function adopt(content: string | Error): void {
    let policy: Policy;
    try {
      if (content instanceof Error) throw content;
      policy = parsePolicy(content, file);
      if (policy.digest !== digest && isBlankPolicy(content, file)) throw new InputError({ file, message: BLANK });
    } catch (error) {
      rejected = true;
      watcher.onRejected(asError(error));
      return;
    }
    // A return to the policy in force is announced too, so that an alert on the rejection can end.
    if (policy.digest !== digest || rejected) watcher.onLoaded(policy);
    digest = policy.digest;
    rejected = false;
  }

  return pollFiles({ read: () => readTextFile(file), onChange: adopt, intervalMs: pollMs });
}
