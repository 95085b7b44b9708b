import { posix } from 'node:path';
import { valueAt } from '../base/decode.ts';
import { nameSome } from '../base/wording.ts';
import { groupOf } from '../kube/core/reference.ts';
import { parseKubernetesMinor } from '../kube/core/version.ts';
import type { Manifest } from '../manifests/load.ts';
import type { HelmTarget } from '../manifests/render/helm.ts';
import { REMOVALS } from '../rules/api/removals.ts';
import { builtInApis } from './built-in-apis.ts';
import type { LiveOptions } from './live.ts';

/** Helm's own default depends on how it was built, and can be as old as 1.20. */
const ASSUMED_MINOR = 34;

export interface TargetOptions extends LiveOptions {
  readonly live?: boolean | undefined;
  /** The minor number. */
  readonly kubernetesVersion?: number | undefined;
}

/** The kind of an object in the state is served, and so are those that a CustomResourceDefinition there defines. */
function apisShownBy({ object }: Manifest): string[] {
  const own = `${String(object['apiVersion'])}/${String(object['kind'])}`;
  const [group, kind, versions] = [['group'], ['names', 'kind'], ['versions']].map((path) =>
    valueAt(object['spec'], path),
  );
  if (object['kind'] !== 'CustomResourceDefinition' || !Array.isArray(versions)) return [own];
  const served = versions.filter((version) => valueAt(version, ['served']) === true);
  return served.map((version) => [group, valueAt(version, ['name']), kind].map(String).join('/'));
}

/** The built-in APIs of that release, and those of `seen` that add-ons bring. */
function apisAt(minor: number, seen: readonly string[]): string[] {
  const builtIn = builtInApis(minor);
  const groups = new Set(
    [...builtIn.map((api) => posix.dirname(api)), ...REMOVALS.map(({ apiVersion }) => apiVersion)].map(groupOf),
  );
  const addOns = seen.filter((api) => /^[\w.-]+\/\w+\/\w+$/.test(api) && !groups.has(groupOf(posix.dirname(api))));
  return [...new Set([...builtIn, ...addOns].flatMap((api) => [posix.dirname(api), api]))];
}

/** What charts are rendered for, with notes on what had to be assumed. */
export async function helmTarget(
  options: TargetOptions,
  state: readonly Manifest[],
): Promise<HelmTarget & { notes: string[] }> {
  const { kubernetesVersion: wanted } = options;
  if (!options.live) {
    const minor = wanted ?? ASSUMED_MINOR;
    const assumed = `Charts were rendered for Kubernetes 1.${minor}; --kubernetes-version or --live gives another.`;
    const apis = apisAt(minor, state.flatMap(apisShownBy));
    return {
      namespace: options.namespace ?? 'default',
      version: `v1.${minor}.0`,
      apis,
      notes: wanted === undefined ? [assumed] : [],
    };
  }
  const [{ discover }, { credentialsFor }] = await Promise.all([
    import('../cluster/discovery.ts'),
    import('../cluster/read-cluster.ts'),
  ]);
  const { version, apis, unlisted } = await discover(options);
  const namespace = options.namespace ?? credentialsFor(options).namespace;
  const notes =
    unlisted.length === 0
      ? []
      : [`Charts were rendered without the kinds of ${nameSome(unlisted)}, which could not be listed.`];
  if (wanted === undefined || wanted === parseKubernetesMinor(version)) return { namespace, version, apis, notes };
  return { namespace, version: `v1.${wanted}.0`, apis: apisAt(wanted, apis), notes };
}
