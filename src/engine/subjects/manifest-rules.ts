import { MalformedError, type JsonObject } from '../../base/decode.ts';
import { identify } from '../../kube/core/identity.ts';
import { readMetadata, type Metadata } from '../../kube/core/metadata.ts';
import type { Environment, Evaluation, EvaluationRequest } from '../evaluation.ts';
import { finalize } from '../finalize.ts';
import { policyTargetOf } from '../policy-target.ts';
import type { Check } from '../rule-runner.ts';
import { verdictOn } from '../verdict.ts';

/** A kind that no rule knows must pass, however odd its metadata. */
function lenientMetadata(object: JsonObject, namespace: string): Metadata {
  try {
    return readMetadata(object, namespace);
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return readMetadata({ metadata: { name: identify(object, namespace).name } }, namespace);
  }
}

/** Adds what rules find in a manifest of any kind. An old version excuses nothing, as the text itself is at fault. */
export function withManifestRules(
  judged: Evaluation,
  request: EvaluationRequest,
  environment: Environment,
): Evaluation {
  const { kind, namespace, object } = request;
  const target = policyTargetOf(
    { ...lenientMetadata(object, namespace), kind, owner: undefined },
    undefined,
    environment,
  );
  const check: Check = {
    hook: 'checkManifest',
    call: (rule, context) => rule.checkManifest?.({ kind, object }, context),
  };
  const { findings, skipped, errors, exceptions } = finalize(
    request,
    { name: judged.name, target, judge: ({ runner }) => runner.run(check).map((one) => verdictOn(one, true)) },
    environment,
  );
  return {
    ...judged,
    findings: [...findings, ...judged.findings],
    skipped: [...skipped, ...judged.skipped],
    errors: [...errors, ...judged.errors],
    exceptions: [...exceptions, ...judged.exceptions],
  };
}
