import { formatPath } from '../base/path.ts';
import { printable } from '../base/printable.ts';
import { joinWords } from '../base/wording.ts';
import { describeFinding, type Action, type Evaluation, type Unjudged } from '../engine/evaluation.ts';
import type { Decision } from './decision.ts';
import { fitLines } from './lines.ts';
import { REVIEW_API_VERSION } from './review.ts';

/** Past this total the API server cuts every warning to 256 characters and drops the overflow. */
const WARNINGS_BUDGET = 4096;
/** Each annotation is copied into the API server's own audit event. */
const ANNOTATION_BUDGET = 2048;
/** A denial ends up in terminals, events and the status of workloads. */
const DENIAL_BUDGET = 16_384;

const LIMITS_MET: readonly (readonly [Unjudged['limit'], string])[] = [
  ['budget', 'this object or its namespace is too large to check in time; run plimsoll check --live for a full check'],
  [
    'cache',
    "objects in this namespace exceed the limits of Plimsoll's cache; run plimsoll check --live for a full check",
  ],
];

/** The AdmissionReview that answers the request `uid`, as JSON. `notices` go before the warnings. */
export function encodeAnswer(uid: string, decision: Decision, notices: readonly string[] = []): string {
  const { allowed, evaluation, patchJson } = decision;
  const response = {
    uid,
    allowed,
    status: allowed ? undefined : { code: 403, reason: 'Forbidden', message: denialOf(evaluation) },
    warnings: warningsOf(decision, notices),
    auditAnnotations: annotationsOf(evaluation),
    patchType: patchJson && 'JSONPatch',
    patch: patchJson && Buffer.from(patchJson).toString('base64'),
  };
  return JSON.stringify({ apiVersion: REVIEW_API_VERSION, kind: 'AdmissionReview', response });
}

function denialOf(evaluation: Evaluation): string {
  return fitLines(linesOf(evaluation, 'deny'), DENIAL_BUDGET).join('\n');
}

function warningsOf(decision: Decision, notices: readonly string[]): readonly string[] | undefined {
  const lines = notices.concat(faultsOf(decision), linesOf(decision.evaluation, 'warn'));
  return lines.length === 0 ? undefined : fitLines([...new Set(lines)], WARNINGS_BUDGET);
}

/** What was not checked or not changed although it should have been. */
function faultsOf({ evaluation: { malformed, errors, skipped }, patchError }: Decision): string[] {
  const faults = errors.map(
    ({ rule }) => `[${rule}] not checked because of an error in Plimsoll; ask its operator to look at the log`,
  );
  for (const [limit, cause] of LIMITS_MET) {
    const rules = skipped.filter((one) => one.warns && one.limit === limit).map(({ rule }) => rule);
    if (rules.length > 0) faults.push(`[plimsoll] skipped ${joinWords(rules)}: ${cause}`);
  }
  if (malformed !== undefined) {
    const place = malformed.path.length === 0 ? '' : `${formatPath(malformed.path)}: `;
    faults.push(printable(`[plimsoll] this object was not checked: ${place}${malformed.message}`));
  }
  if (patchError !== undefined) {
    faults.push(
      "[plimsoll] admitted unchanged because Plimsoll's patch did not apply; ask its operator to look at the log",
    );
  }
  return faults;
}

function annotationsOf(evaluation: Evaluation): { patch?: string; audit?: string } | undefined {
  const patch = annotationOf(evaluation, 'patch');
  const audit = annotationOf(evaluation, 'audit');
  return patch === undefined && audit === undefined ? undefined : { patch, audit };
}

function annotationOf(evaluation: Evaluation, action: Action): string | undefined {
  const lines = linesOf(evaluation, action);
  return lines.length === 0 ? undefined : fitLines(lines, ANNOTATION_BUDGET).join('\n');
}

/** The API server drops a warning that holds a control character, and a terminal would obey one in a denial. */
function linesOf({ findings }: Evaluation, action: Action): string[] {
  const lines: string[] = [];
  for (const finding of findings) {
    if (finding.action === action) lines.push(printable(describeFinding(finding)));
  }
  return lines;
}
