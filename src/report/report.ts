import type { InputProblem } from '../base/input-error.ts';
import type { Action, Environment, Finding, PatchOperation, Unjudged, UsedException } from '../engine/evaluation.ts';
import type { ExpiringException } from '../policy/expiry.ts';

/** Which object an entry is about. One that was not read from a file has no `file`. */
export interface About {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly file?: string;
}

/** The namespace that an entry belongs with, which for a Namespace is itself. */
export function homeOf({ kind, namespace, name }: About): string {
  return kind === 'Namespace' ? name : namespace;
}

export interface ReportedFinding extends Finding, About {
  readonly line?: number;
  readonly column?: number;
  /** With `--render`: the kustomization that was built, or a template that is only in an archive. */
  readonly renderedFrom?: string;
  /** Paths with names in place of list positions, by which a baseline knows the finding. No output prints them. */
  readonly fields?: readonly string[];
}

/** Findings that were accepted: `count` of them, by one rule at one field of one object. */
export interface BaselineEntry extends Omit<About, 'file'> {
  readonly rule: string;
  readonly field: string;
  readonly action: Action;
  /** How far out of bounds the value may be, as a quantity. */
  readonly excess?: string | undefined;
  readonly count: number;
}

export interface UncheckedEntry extends BaselineEntry {
  /** Its object is not in the run, its rule was skipped, or the run had errors. */
  readonly reason: 'absent' | 'skipped' | 'incomplete';
}

export interface BaselineResult {
  readonly file: string;
  /** They have no say in the verdict. */
  readonly known: readonly ReportedFinding[];
  readonly stale: readonly BaselineEntry[];
  readonly unchecked: readonly UncheckedEntry[];
}

/** Bad input or, with `rule`, a rule that failed. Either way something was not judged. */
export interface ReportedError extends InputProblem {
  readonly rule?: string;
}

/** The JSON Patch that a Pod, or each of a workload's Pods, will get. */
export interface PodPatch extends About {
  readonly patch: readonly PatchOperation[];
}

export const FORMATS = ['text', 'json', 'sarif', 'junit'] as const;
export type Format = (typeof FORMATS)[number];

export const FAIL_LEVELS = ['deny', 'warn', 'audit'] as const;
export type FailLevel = (typeof FAIL_LEVELS)[number];

export interface PolicySource {
  readonly source: 'built-in' | 'file' | 'installed';
  /** The file, or the ConfigMap as `namespace/name`. */
  readonly location?: string | undefined;
}

/** Values of one field are alternatives, and every field that is given has to match. */
export interface FindingFilter {
  readonly rule?: readonly string[] | undefined;
  readonly action?: readonly string[] | undefined;
  readonly wouldBe?: readonly string[] | undefined;
}

/** The result of a run, which every output format is written from. One object's entries stand together. */
export interface Report {
  readonly findings: ReportedFinding[];
  readonly skipped: (Unjudged & About)[];
  readonly exceptions: (UsedException & About)[];
  readonly errors: ReportedError[];
  /** Every object, with findings or without, for the format that lists those which passed. */
  readonly judged?: About[];
  readonly patches?: PodPatch[];
  /** What limits the run as a whole, such as kinds that could not be read. */
  readonly notes?: readonly string[];
  readonly policy?: PolicySource & { readonly digest: string };
  readonly expiringExceptions?: readonly ExpiringException[];
  /** Where a filter was given, `findings` has those that match, and `hidden` the rest. */
  readonly filter?: FindingFilter & { readonly hidden: readonly ReportedFinding[] };
  /** With a baseline, `findings` has only the new ones. */
  readonly baseline?: BaselineResult;
  /** A report on a cluster has no files. */
  readonly summary: { readonly objects: number; readonly files?: number; readonly ignoredFiles?: number };
}

/** A report on a cluster, with the state and policy that it was made from. */
export interface Scan {
  readonly report: Report;
  readonly environment: Environment;
  readonly namespaces: readonly string[];
  readonly server: string;
}

/** Whether a finding is at `failOn` or above. A patch is a problem solved, so it never fails. */
export function failsAt({ action }: Finding, failOn: FailLevel): boolean {
  return action !== 'patch' && FAIL_LEVELS.indexOf(action) <= FAIL_LEVELS.indexOf(failOn);
}

export function allFindings({ findings, filter }: Report): readonly ReportedFinding[] {
  return filter === undefined ? findings : [...findings, ...filter.hidden];
}

/** A filter chooses what is shown, and has no say in the verdict. */
export function hasFailed(report: Report, failOn: FailLevel): boolean {
  return allFindings(report).some((finding) => failsAt(finding, failOn));
}
