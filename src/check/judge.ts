import { isJsonObject, valueAt, type JsonObject } from '../base/decode.ts';
import type { Environment, Evaluation, Finding } from '../engine/evaluation.ts';
import { patchFor } from '../engine/patch.ts';
import { identify, type Identity } from '../kube/core/identity.ts';
import { workloadTypeOf } from '../kube/workload/types.ts';
import type { Manifest, Manifests } from '../manifests/load.ts';
import { malformedProblem } from '../manifests/state.ts';
import type { Policy } from '../policy/policy.ts';
import type { About, Report } from '../report/report.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { fieldNames } from './field-name.ts';
import { evaluateManifests } from './manifest-set.ts';

export interface JudgeOptions {
  readonly state: FileState;
  readonly policy: Policy;
  readonly now: Date;
  readonly dryRunOf?: Environment['dryRunOf'];
  /** For objects that name none. */
  readonly namespace: string;
  /** Whether to report the patches that Pods will get. */
  readonly patches?: boolean | undefined;
  /** Lets names, and not the order of the files, decide which workloads get the room that is too small for all. */
  readonly inNameOrder?: boolean | undefined;
}

/** Judges manifests as if applied together, and ties each result to its place in the files. */
export function judgeManifests(
  loaded: Manifests,
  { namespace, patches, inNameOrder, ...context }: JudgeOptions,
): Report {
  const { manifests, problems, files, ignoredFiles } = loaded;
  const summary = { objects: manifests.length, files, ignoredFiles };
  const report: Report = {
    findings: [],
    skipped: [],
    exceptions: [],
    errors: [...problems],
    judged: [],
    ...(patches && { patches: [] }),
    summary,
  };
  const objects = manifests.map((manifest) => ({ ...manifest, ...identify(manifest.object, namespace) }));
  const ordered = (inNameOrder ? objects.toSorted(byName) : objects).toSorted(
    (a, b) => Number(runsAlone(b)) - Number(runsAlone(a)),
  );
  const evaluations = new Map(evaluateManifests(ordered, context).map((one, index) => [ordered[index], one]));
  for (const manifest of objects) {
    const evaluation = evaluations.get(manifest);
    if (evaluation === undefined) throw new Error(`the engine gave no result for an object in ${manifest.file}`);
    const about = { kind: manifest.kind, namespace: manifest.namespace, name: evaluation.name, file: manifest.file };
    addEvaluation(report, evaluation, manifest, about);
  }
  return report;
}

/** Helm prints its hooks last, but runs these while the release's workloads take no room in a quota. */
function runsAlone({ object }: Manifest): boolean {
  const hook = valueAt(object, ['metadata', 'annotations', 'helm.sh/hook']);
  return typeof hook === 'string' && /\b(?:pre-install|post-delete)\b/.test(hook);
}

function byName(a: Identity, b: Identity): number {
  const key = (['namespace', 'name', 'kind', 'group'] as const).find((one) => a[one] !== b[one]);
  if (key === undefined) return 0;
  return a[key] < b[key] ? -1 : 1;
}

function addEvaluation(report: Report, evaluation: Evaluation, manifest: Manifest, about: About): void {
  if (evaluation.malformed === undefined) report.judged?.push(about);
  if (evaluation.podEdits) report.patches?.push({ ...about, patch: patchFor(podOf(manifest), evaluation.podEdits) });
  for (const finding of evaluation.findings) {
    const fields = fieldNames(manifest.object, finding);
    const { renderedFrom } = manifest;
    report.findings.push({
      ...allowForHelm(finding, manifest),
      ...manifest.placeOf(finding.path),
      fields,
      ...(renderedFrom !== undefined && { renderedFrom }),
    });
  }
  for (const skipped of evaluation.skipped) report.skipped.push({ ...skipped, ...about });
  for (const exception of evaluation.exceptions) report.exceptions.push({ ...exception, ...about });
  if (evaluation.malformed) report.errors.push(malformedProblem(manifest, evaluation.malformed));
  for (const { rule, reason } of evaluation.errors) {
    const message = `[${rule}] failed on ${about.kind} "${about.name}", which is a fault in Plimsoll: ${reason}`;
    report.errors.push({ ...manifest.placeOf([]), message, rule });
  }
}

/** `helm install` asks the cluster, and may then choose an apiVersion that is served. */
function allowForHelm(finding: Finding, { isApiVersionGuessed }: Manifest): Finding {
  const { rule, action, wouldBe, message } = finding;
  if (rule !== 'removed-api' || (wouldBe ?? action) !== 'deny' || !isApiVersionGuessed?.()) return finding;
  return {
    ...finding,
    action: action === 'deny' ? 'warn' : action,
    wouldBe: action === 'audit' ? 'warn' : undefined,
    message: `${message} (not certain, as the chart tests .Capabilities, which helm template only guesses)`,
  };
}

/** A Pod as it is written, or the template of a workload. */
function podOf({ object }: Manifest): JsonObject {
  const pod = valueAt(object, workloadTypeOf(identify(object, ''))?.paths.template ?? []);
  return isJsonObject(pod) ? pod : {};
}
