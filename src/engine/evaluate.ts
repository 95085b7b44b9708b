import { MalformedError } from '../base/decode.ts';
import { identify } from '../kube/core/identity.ts';
import { readMetadata } from '../kube/core/metadata.ts';
import { workloadTypeOf } from '../kube/workload/types.ts';
import { kindNameOf } from '../snapshot/kinds.ts';
import { NOTHING_FOUND, type Environment, type Evaluation, type EvaluationRequest } from './evaluation.ts';
import { finalize } from './finalize.ts';
import type { Subject } from './pass.ts';
import { withManifestRules } from './subjects/manifest-rules.ts';
import { objectSubject } from './subjects/object.ts';
import { podSubject } from './subjects/pod.ts';
import { namespaceSubject } from './subjects/runtime.ts';
import { scaleSubject } from './subjects/scale.ts';
import { workloadSubject } from './subjects/workload.ts';

/** An evaluation in place of a subject says why there is nothing to judge. */
function subjectOf(request: EvaluationRequest, environment: Environment): Subject | Evaluation | undefined {
  const kind = kindNameOf(request.group, request.kind);
  if (kind === 'Pod') return podSubject(request, environment);
  // Only Pods are patched: templates stay as their owners wrote them.
  if (kind === undefined || request.stage === 'mutate') return undefined;
  if (kind === 'Namespace' && request.stage === 'manifest')
    return namespaceSubject(readMetadata(request.object), environment);
  const type = workloadTypeOf(request);
  if (type === undefined) return objectSubject(kind, request, environment);
  return (request.subresource === 'scale' ? scaleSubject : workloadSubject)(type, request, environment);
}

function nothingFound({ object, namespace }: EvaluationRequest): Evaluation {
  return { ...NOTHING_FOUND, name: identify(object, namespace).name };
}

/** The one judgement behind the webhook and the commands. It is pure, and leaves its arguments alone. */
export function evaluate(request: EvaluationRequest, environment: Environment): Evaluation {
  const { budget } = environment;
  return budget ? budget.charge(() => evaluateWhole(request, environment)) : evaluateWhole(request, environment);
}

function evaluateWhole(request: EvaluationRequest, environment: Environment): Evaluation {
  const evaluation = evaluateByKind(request, environment);
  return request.stage === 'manifest' ? withManifestRules(evaluation, request, environment) : evaluation;
}

function evaluateByKind(request: EvaluationRequest, environment: Environment): Evaluation {
  try {
    const subject = subjectOf(request, environment) ?? nothingFound(request);
    return 'judge' in subject ? finalize(request, subject, environment) : subject;
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return { ...nothingFound(request), malformed: { path: error.path, message: error.message } };
  }
}
