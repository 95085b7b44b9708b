import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { run } from './processes.ts';

export const KUBERNETES_VERSION = '1.34.3';

const NAMES = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'] as const;
const PACKAGES = [`kubernetes-server=${KUBERNETES_VERSION}`, `kubernetes-client=${KUBERNETES_VERSION}`, 'etcd'];

export type Binaries = Record<(typeof NAMES)[number], string>;

export class NoBinariesError extends Error {}

/** Takes each binary from KUBEBUILDER_ASSETS, PATH or the cache, which micromamba fills if need be. */
export async function findBinaries(env = process.env): Promise<Binaries> {
  const cache = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plimsoll', `kubernetes-${KUBERNETES_VERSION}`);
  const folders = [env.KUBEBUILDER_ASSETS ?? '', ...(env.PATH ?? '').split(delimiter), join(cache, 'bin')];
  const locate = (name: string) =>
    folders.flatMap((folder) => (folder ? [join(folder, name)] : [])).find((path) => existsSync(path));
  const missing = () => NAMES.filter((name) => !locate(name));

  const micromamba = locate('micromamba');
  let cause = 'micromamba is not there to install them';
  if (missing().length > 0 && micromamba) {
    console.error(`Installing Kubernetes ${KUBERNETES_VERSION} and etcd into ${cache}...`);
    mkdirSync(dirname(cache), { recursive: true });
    const verb = existsSync(join(cache, 'conda-meta')) ? 'install' : 'create';
    const { stderr } = await run(micromamba, [verb, '-y', '-q', '-p', cache, '-c', 'conda-forge', ...PACKAGES], {
      env,
    });
    cause = `micromamba did not install them (${stderr.trim().split('\n').at(-1)})`;
  }
  if (missing().length > 0) {
    throw new NoBinariesError(`${missing().join(', ')} not found in KUBEBUILDER_ASSETS or PATH, and ${cause}.`);
  }
  return Object.fromEntries(NAMES.map((name) => [name, locate(name)])) as Binaries;
}

/** Whether a control plane can be started. If not it says why, except in CI, where nothing may be skipped. */
export async function hasBinaries() {
  try {
    await findBinaries();
    return true;
  } catch (error) {
    if (!(error instanceof NoBinariesError) || process.env.CI === 'true') throw error;
    console.error(`Skipping the tests that need a Kubernetes control plane: ${error.message}`);
    return false;
  }
}
