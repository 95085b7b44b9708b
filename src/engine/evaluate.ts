import { MalformedError } from '../kube/decode.ts';
import { identify } from '../kube/identity.ts';
import { readMetadata } from '../kube/metadata.ts';
import { isWorkloadKind } from '../kube/workload.ts';
import { kindNameOf } from '../snapshot/kinds.ts';
import { withManifestChecks } from './any-kind.ts';
import { conclude, type Matter } from './conclude.ts';
import { NOTHING_FOUND, type Environment, type Evaluation, type Submission } from './evaluation.ts';
import { namespaceMatter } from './inspection.ts';
import { objectMatter } from './objects.ts';
import { podMatter } from './pods.ts';
import { scaleMatter } from './scale.ts';
import { workloadMatter } from './workloads.ts';

function matterOf(submission: Submission, environment: Environment): Matter | Evaluation | undefined {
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

function nothingFound({ object, namespace }: Submission): Evaluation {
  return { ...NOTHING_FOUND, name: identify(object, namespace).name };
}

/** The one judgement behind the webhook and the commands. It is pure, and leaves its arguments alone. */
export function evaluate(submission: Submission, environment: Environment): Evaluation {
  const evaluation = evaluateByKind(submission, environment);
  return submission.stage === 'manifest' ? withManifestChecks(evaluation, submission, environment) : evaluation;
}

function evaluateByKind(submission: Submission, environment: Environment): Evaluation {
  try {
    const matter = matterOf(submission, environment) ?? nothingFound(submission);
    return 'judge' in matter ? conclude(submission, matter, environment) : matter;
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return { ...nothingFound(submission), malformed: { path: error.path, message: error.message } };
  }
}
