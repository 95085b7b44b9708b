import { InputError } from '../base/input-error.ts';
import { identify } from '../kube/core/identity.ts';
import { refuseFragments } from '../manifests/fragments.ts';
import { loadManifests } from '../manifests/load.ts';
import { STANDARD_INPUT } from '../manifests/sources.ts';
import { loadState } from '../manifests/state.ts';
import type { Policy } from '../policy/policy.ts';
import type { Report } from '../report/report.ts';
import type { DryRuns } from './dry-runs.ts';
import { judgeManifests } from './judge.ts';
import type { LiveOptions } from './live.ts';
import { requestOf } from './manifest-set.ts';

export interface CheckOptions extends LiveOptions {
  readonly state?: readonly string[] | undefined;
  readonly live?: boolean | undefined;
  readonly patches?: boolean | undefined;
  readonly podDryRun?: boolean | undefined;
  readonly inNameOrder?: boolean | undefined;
  /** The minor number. */
  readonly kubernetesVersion?: number | undefined;
}

const NOT_BUILT =
  'Kustomizations and their patches were not applied. To judge their result: kustomize build FOLDER | plimsoll check -';

/** Bad state throws an `InputError`; a bad manifest is an error in the report. */
export async function check(
  paths: readonly string[],
  options: CheckOptions,
  policy: Policy,
  now: Date,
): Promise<Report> {
  const { namespace = 'default', patches, inNameOrder, state: statePaths = [] } = options;
  if (paths.includes(STANDARD_INPUT) && statePaths.includes(STANDARD_INPUT)) {
    throw new InputError('standard input (-) can hold the manifests or the state, not both');
  }
  const state = (await loadState(statePaths, namespace)).assumeVersion(options.kubernetesVersion);
  const loaded = refuseFragments(await loadManifests(paths));
  // An empty pipe usually means that the command before it failed, which must not pass for a clean result.
  if (loaded.files === 0 && loaded.problems.length === 0) {
    const places = paths.map((path) => (path === STANDARD_INPUT ? 'standard input' : path));
    loaded.problems.push({ message: `found no Kubernetes objects in ${places.join(', ')}` });
  }
  const remarks = loaded.hasKustomization ? [NOT_BUILT] : [];
  if (!options.live || loaded.manifests.length === 0) {
    const report = judgeManifests(loaded, { state, policy, now, namespace, patches, inNameOrder });
    return remarks.length === 0 ? report : { ...report, notes: remarks };
  }
  const { readLiveState } = await import('./live.ts');
  const { notes, ...live } = await readLiveState(loaded.manifests, options);
  live.state.assumeVersion(options.kubernetesVersion);
  const requests = loaded.manifests.map(({ object }) =>
    requestOf({ object, namespace: identify(object, live.namespace).namespace }, live.state),
  );
  if (options.readSecretNames) {
    const { addSecretKeys } = await import('./secret-keys.ts');
    notes.push(...(await addSecretKeys(requests, { state: live.state, policy, now }, options)));
  }
  let dryRuns: DryRuns | undefined;
  if (options.podDryRun) {
    const { runDryRuns } = await import('./dry-runs.ts');
    dryRuns = await runDryRuns(requests, { snapshot: live.state.snapshot, policy, now }, options);
  }
  const report = judgeManifests(loaded, { ...live, policy, now, patches, inNameOrder, dryRunOf: dryRuns?.dryRunOf });
  return { ...report, notes: [...remarks, ...notes, ...(dryRuns?.notes ?? [])] };
}
