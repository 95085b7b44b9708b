import { InputError } from '../base/input-error.ts';
import { nameSome } from '../base/wording.ts';
import { identify } from '../kube/core/identity.ts';
import { refuseFragments } from '../manifests/fragments.ts';
import { loadManifests, type Manifests } from '../manifests/load.ts';
import type { HelmFlags } from '../manifests/render/helm.ts';
import { STANDARD_INPUT } from '../manifests/sources.ts';
import { buildState } from '../manifests/state.ts';
import type { Policy } from '../policy/policy.ts';
import type { Report } from '../report/report.ts';
import { FileState } from '../snapshot/file-state.ts';
import { mergeReports, rivalRoots, setsToJudge } from './alternatives.ts';
import type { DryRuns } from './dry-runs.ts';
import { helmTarget, type TargetOptions } from './helm-target.ts';
import { judgeManifests } from './judge.ts';
import { requestOf } from './manifest-set.ts';

export interface CheckOptions extends TargetOptions, HelmFlags {
  readonly state?: readonly string[] | undefined;
  readonly render?: boolean | undefined;
  readonly patches?: boolean | undefined;
  readonly podDryRun?: boolean | undefined;
  readonly inNameOrder?: boolean | undefined;
}

const NOT_BUILT =
  'Kustomizations and their patches were not applied. To judge the result of kustomize build, add --render.';

/** Bad state throws an `InputError`; a bad manifest or a failed render is an error in the report. */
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
  const stored = statePaths.length === 0 ? undefined : await loadManifests(statePaths);
  const newState = (): FileState =>
    (stored ? buildState(stored, namespace) : new FileState(false)).assumeVersion(options.kubernetesVersion);
  const firstState = newState();
  const { remarks, ...loaded } = await readInput(paths, options, stored);
  const rivals = rivalRoots(loaded.manifests, namespace);
  if (rivals.length > 0)
    remarks.push(`Judged ${nameSome(rivals)} apart, as they give the same objects in different forms.`);
  const reports: Report[] = [];
  for (const manifests of setsToJudge(loaded.manifests, rivals)) {
    const set = { ...loaded, manifests };
    const state = reports.length === 0 ? firstState : newState();
    const isLive = options.live === true && manifests.length > 0;
    reports.push(
      isLive
        ? await judgeLive(set, options, policy, now)
        : judgeManifests(set, { state, policy, now, namespace, patches, inNameOrder }),
    );
  }
  const report = mergeReports(reports, {
    objects: loaded.manifests.length,
    files: loaded.files,
    ignoredFiles: loaded.ignoredFiles,
  });
  return remarks.length === 0 ? report : { ...report, notes: [...remarks, ...(report.notes ?? [])] };
}

async function readInput(
  paths: readonly string[],
  options: CheckOptions,
  stored: Manifests | undefined,
): Promise<Manifests & { remarks: string[] }> {
  const remarks: string[] = [];

  async function render(): Promise<Manifests> {
    const { renderManifests } = await import('../manifests/render/render.ts');
    return renderManifests(paths, options, async () => {
      const { notes, ...target } = await helmTarget(options, stored?.manifests ?? []);
      remarks.push(...notes);
      return target;
    });
  }

  const loaded = refuseFragments(await (options.render ? render() : loadManifests(paths, { tracesHelm: true })));
  // An empty pipe usually means that the command before it failed, which must not pass for a clean result.
  if (loaded.files === 0 && loaded.problems.length === 0) {
    const places = paths.map((path) => (path === STANDARD_INPUT ? 'standard input' : path));
    loaded.problems.push({ message: `found no Kubernetes objects in ${places.join(', ')}` });
  }
  return { ...loaded, remarks: loaded.hasKustomization ? [NOT_BUILT, ...remarks] : remarks };
}

async function judgeLive(loaded: Manifests, options: CheckOptions, policy: Policy, now: Date): Promise<Report> {
  const { patches, inNameOrder } = options;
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
  return { ...report, notes: [...notes, ...(dryRuns?.notes ?? [])] };
}
