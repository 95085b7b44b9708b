import type { Metadata } from '../../kube/core/metadata.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { podsOwnedBy } from '../../snapshot/workloads.ts';
import type { Subject } from '../finalize.ts';
import type { Environment } from '../evaluation.ts';
import type { RuleRunner } from '../rule-runner.ts';
import { ruleOn, type Verdict } from '../verdict.ts';
import { locate } from '../policy-target.ts';

// What `check` and `scan` ask beyond the webhook's questions.

export function inspectPod(hearing: RuleRunner, pod: PodRecord): Verdict[] {
  const running = { pods: [pod], now: hearing.environment.now };
  return hearing.ask((rule, context) => rule.inspectRunning?.(running, context)).map((one) => ruleOn(one, [], false));
}

export function inspectWorkload(hearing: RuleRunner, workload: Workload): Verdict[] {
  const { snapshot, now } = hearing.environment;
  const pods = podsOwnedBy(new ClusterView(snapshot), workload).filter(({ state }) => state !== 'terminating');
  const running = { workload, pods, now };
  return hearing.ask((rule, context) => rule.inspectRunning?.(running, context)).map((one) => ruleOn(one, [], false));
}

/** The policy's `namespaces` and `namespaceSelector` match the Namespace itself, as they match what is in it. */
export function namespaceMatter(
  { name, labels }: Pick<Metadata, 'name' | 'labels'>,
  environment: Environment,
): Subject {
  const identified = { kind: 'Namespace', namespace: name, name, labels, owner: undefined };
  return {
    name,
    located: locate(identified, undefined, environment),
    judge: (hearing) =>
      hearing.ask((rule, context) => rule.inspectNamespace?.(name, context)).map((one) => ruleOn(one, [], true)),
  };
}
