import { readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, inject } from 'vitest';
import { eventually } from './eventually.ts';
import { TestCluster, type Access } from './test-cluster.ts';

const FREE = 'free';

function isRunning(pid: string) {
  try {
    return pid !== FREE && process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

/** Each change of hands is a numbered link that names the holder. Of two that make the same link, one fails. */
function handOver({ folder }: Access, holder: string) {
  const turn = readdirSync(folder).filter((name) => name.startsWith('turn-')).length;
  const last = turn === 0 ? FREE : readlinkSync(join(folder, `turn-${turn - 1}`));
  if (holder !== FREE && isRunning(last)) return false;
  symlinkSync(holder, join(folder, `turn-${turn}`));
  return true;
}

const controlPlanes = inject('controlPlanes');
const access =
  controlPlanes && (await eventually(() => controlPlanes.find((one) => handOver(one, String(process.pid))) ?? false));
if (access) afterAll(() => void handOver(access, FREE));

/** A control plane that this file has to itself while it runs. Use it in the hooks and tests of `describeCluster`. */
export const cluster = new TestCluster(access || ({} as Access));

/** A `describe` that is skipped where there is no control plane. */
export function describeCluster(name: string, body: () => void) {
  describe.skipIf(!access)(name, body);
}
