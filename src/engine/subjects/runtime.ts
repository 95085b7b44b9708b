import type { Metadata } from '../../kube/core/metadata.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { Running } from '../../rules/rule.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { podsOwnedBy } from '../../snapshot/workloads.ts';
import type { Environment } from '../evaluation.ts';
import type { Pass, Subject } from '../pass.ts';
import { policyTargetOf } from '../policy-target.ts';
import { verdictOn, type Verdict } from '../verdict.ts';

// What `check` and `scan` ask beyond the webhook's questions.

function inspect({ runner }: Pass, running: Running): Verdict[] {
  return runner
    .run({ hook: 'inspectRunning', call: (rule, context) => rule.inspectRunning?.(running, context) })
    .map((one) => verdictOn(one, false));
}

export function inspectPod(pass: Pass, pod: PodRecord): Verdict[] {
  return inspect(pass, { pods: [pod], now: pass.environment.now });
}

export function inspectWorkload(pass: Pass, workload: Workload): Verdict[] {
  const { snapshot, now } = pass.environment;
  const pods = podsOwnedBy(new ClusterView(snapshot), workload).filter(({ state }) => state !== 'terminating');
  return inspect(pass, { workload, pods, now });
}

/** The policy's `namespaces` and `namespaceSelector` match the Namespace itself, as they match what is in it. */
export function namespaceSubject(
  { name, labels }: Pick<Metadata, 'name' | 'labels'>,
  environment: Environment,
): Subject {
  return {
    name,
    target: policyTargetOf(
      { kind: 'Namespace', namespace: name, name, labels, owner: undefined },
      undefined,
      environment,
    ),
    judge: ({ runner }) =>
      runner
        .run({ hook: 'inspectNamespace', call: (rule, context) => rule.inspectNamespace?.(name, context) })
        .map((one) => verdictOn(one, true)),
  };
}
