import { reasonOf, type ApiServer } from './api-server.ts';
import { pause, retryDelayMs } from './back-off.ts';
import type { ReflectorContext } from './reflector.ts';

interface VersionInfo {
  readonly minor?: string;
  /** The version whose behaviour a newer binary is told to keep. */
  readonly emulationMinor?: string;
}

export async function readMinor(api: ApiServer, signal: AbortSignal): Promise<number | undefined> {
  const { minor, emulationMinor } = (await api.json('/version', signal)) as VersionInfo;
  // Managed clusters report such versions as "34+".
  const number = Number.parseInt(emulationMinor || minor || '', 10);
  return Number.isNaN(number) ? undefined : number;
}

/** Keeps `kubernetesMinor` current through upgrades of the cluster, calling `onAttempt` after each try. */
export async function followVersion(context: ReflectorContext, onAttempt: () => void): Promise<void> {
  const { api, store, log, timing, stopped } = context;
  let failuresInARow = 0;
  while (!stopped.aborted) {
    try {
      store.kubernetesMinor = await readMinor(api, stopped);
      failuresInARow = 0;
    } catch (error) {
      failuresInARow += 1;
      if (failuresInARow === 1 && !stopped.aborted) {
        log.warn({ reason: reasonOf(error) }, 'Kubernetes version could not be read; retrying');
      }
    }
    onAttempt();
    const retryMs = retryDelayMs(failuresInARow, timing.firstRetryMs, timing.longestRefusedRetryMs);
    await pause(failuresInARow === 0 ? timing.versionEveryMs : retryMs, stopped);
  }
}
