import { MalformedError } from '../base/decode.ts';
import { identify } from '../kube/core/identity.ts';
import { readMetadata } from '../kube/core/metadata.ts';
import { isWorkloadKind } from '../kube/workload/workload.ts';
import { kindNameOf } from '../snapshot/kinds.ts';
import { withManifestChecks } from './subjects/manifest-rules.ts';
import { finalize, type Subject } from './finalize.ts';
import { NOTHING_FOUND, type Environment, type Evaluation, type EvaluationRequest } from './evaluation.ts';
import { namespaceMatter } from './subjects/runtime.ts';
import { objectMatter } from './subjects/object.ts';
import { podMatter } from './subjects/pod.ts';
import { scaleMatter } from './subjects/scale.ts';
import { workloadMatter } from './subjects/workload.ts';

function matterOf(submission: EvaluationRequest, environment: Environment): Subject | Evaluation | undefined {
  const kind = kindNameOf(submission.group, submission.kind);
  if (kind === 'Pod') return podMatter(submission, environment);
  // Only Pods are patched: templates stay as their owners wrote them.
  if (kind === undefined || submission.stage === 'mutate') return undefined;
  if (kind === 'Namespace' && submission.stage === 'manifest') {
    return namespaceMatter(readMetadata(submission.object), environment);
  }
  if (!isWorkloadKind(kind)) return objectMatter(kind, submission, environment);
  return (submission.subresource === 'scale' ? scaleMatter : workloadMatter)(kind, submission, environment);
}

function nothingFound({ object, namespace }: EvaluationRequest): Evaluation {
  return { ...NOTHING_FOUND, name: identify(object, namespace).name };
}

/** The one judgement behind the webhook and the commands. It is pure, and leaves its arguments alone. */
export function evaluate(submission: EvaluationRequest, environment: Environment): Evaluation {
  const evaluation = evaluateByKind(submission, environment);
  return submission.stage === 'manifest' ? withManifestChecks(evaluation, submission, environment) : evaluation;
}

function evaluateByKind(submission: EvaluationRequest, environment: Environment): Evaluation {
  try {
    const matter = matterOf(submission, environment) ?? nothingFound(submission);
    return 'judge' in matter ? finalize(submission, matter, environment) : matter;
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return { ...nothingFound(submission), malformed: { path: error.path, message: error.message } };
  }
}
