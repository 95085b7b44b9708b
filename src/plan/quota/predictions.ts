import { EMPTY_MAP } from '../../base/decode.ts';
import { oncePerObject } from '../../base/memo.ts';
import type { Environment } from '../../engine/evaluation.ts';
import { predictPod, startPass } from '../../engine/pass.ts';
import { asWritten } from '../../engine/pod-patches.ts';
import { PodPredictor } from '../../engine/pod-predictor.ts';
import { policyTargetOf } from '../../engine/policy-target.ts';
import { defaultChoices } from '../../kube/admission/limit-range.ts';
import { chargeOf, type PodCharge } from '../../kube/admission/quota.ts';
import type { Resources } from '../../kube/core/resources.ts';
import { dropsPodLevelResources } from '../../kube/core/version.ts';
import { pod as decodePod, type Pod, type PodSpec } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { Policy } from '../../policy/policy.ts';
import type { ChosenPolicy } from '../../report/policy.ts';
import type { SimulationContext } from '../../simulate/context.ts';
import { withInjected } from '../../simulate/pod/injection.ts';
import { callsPlimsoll } from '../../simulate/pod/other-mutators.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ClusterView } from '../../snapshot/view.ts';

/** One Pod that may come of a template. */
export interface PossiblePod {
  readonly spec: PodSpec;
  readonly charge: PodCharge;
  /** False for one that comes only if Plimsoll is installed, removed or taken out of its trial run. */
  readonly isExpected: boolean;
}

/** The policies under which the quota has to hold. The first is the one that is expected to apply. */
export type Policies = readonly [Policy, ...Policy[]];

export function policiesToHold({ policy, source }: ChosenPolicy, snapshot: Snapshot, namespace: string): Policies {
  const enforced = policy.uncapped ?? policy;
  if (policy.uncapped !== undefined) return [policy, enforced];
  if (callsPlimsoll(namespace, new ClusterView(snapshot)) === false) return [policy.withoutPatches(), enforced];
  // Nobody has said that the built-in policy is at work.
  return source === 'built-in' ? [enforced, policy.withoutPatches()] : [enforced];
}

/** The engine's prediction under each of the policies, and each choice among rival LimitRange defaults. */
export class Predictions {
  /** For the simulators, under the policy that is expected. */
  readonly context: SimulationContext;
  readonly #environments: readonly Environment[];
  readonly #namespace: string;
  readonly #choices: readonly number[];

  constructor(snapshot: Snapshot, namespace: string, policies: Policies, now: Date) {
    const drops = dropsPodLevelResources(snapshot.kubernetesMinor);
    this.#environments = policies.map((policy) => ({ snapshot, policy, now, dropsPodLevelResources: drops }));
    this.context = new PodPredictor({
      snapshot,
      policy: policies[0],
      now,
      dropsPodLevelResources: drops,
    }).simulationContext();
    this.#namespace = namespace;
    this.#choices = [...defaultChoices(snapshot.list('LimitRange', namespace)).choices.keys()];
  }

  ofWorkload(workload: Workload): PossiblePod[] {
    return this.#each((environment, choice) => new PodPredictor(environment, choice).podOf(workload));
  }

  /** What a Pod without a template will be when it is made again. */
  ofPod({ name, profile: { labels, owner, sample } }: PodRecord): PossiblePod[] {
    const pod = { metadata: { ...sample.metadata, labels }, spec: sample.spec };
    return this.#each((environment, choice) => this.#admit({ name, owner, pod }, environment, choice));
  }

  /** Stored Pods with the same key are given the same resources. */
  keyOf({ name, profile }: PodRecord): string {
    const isMatched = this.#environments.some(({ policy }) => policy.readsLineage(this.#namespace));
    const matched = isMatched ? JSON.stringify([profile.labels, profile.owner?.name ?? name]) : '';
    return sizesOf(profile.sample) + matched;
  }

  /** What the enforced policy gives to a container that states nothing. */
  defaults(): Resources[] {
    const pod = decodePod({ spec: { containers: [{ name: 'app' }] } });
    return this.#environments.map(
      (environment) =>
        this.#admit({ name: '', owner: undefined, pod }, environment, 0).spec.containers[0]?.resources ?? {
          requests: EMPTY_MAP,
          limits: EMPTY_MAP,
        },
    );
  }

  #admit(
    { name, owner, pod }: { name: string; owner: PodRecord['profile']['owner']; pod: Pod },
    environment: Environment,
    choice: number,
  ): Pod {
    const namespace = this.#namespace;
    const described = { kind: 'Pod', namespace, name, labels: pod.metadata.labels, owner };
    const { match } = policyTargetOf(described, undefined, environment);
    const injected = environment.policy.injectedInto(match).reduce(withInjected, pod);
    const written = asWritten(namespace, injected, { type: 'create', owner, byController: false });
    return predictPod(startPass(environment, match, choice), written).subject.pod;
  }

  #each(predict: (environment: Environment, choice: number) => Pod): PossiblePod[] {
    return this.#environments.flatMap((environment, index) =>
      this.#choices.map((choice) => {
        const { spec } = predict(environment, choice);
        return { spec, charge: chargeOf(spec, environment.snapshot.kubernetesMinor), isExpected: index === 0 };
      }),
    );
  }
}

const sizesOf = oncePerObject(({ spec }: Pod): string =>
  JSON.stringify([
    [spec.initContainers, spec.containers].map((list) =>
      list.map((one) => [one.name, one.restartPolicy, one.resources]),
    ),
    [spec.resources, spec.overhead, spec.runtimeClassName, spec.priorityClassName],
    [spec.activeDeadlineSeconds, spec.affinity?.podAffinity, spec.affinity?.podAntiAffinity],
    spec.volumes.flatMap(({ ephemeral }) => ephemeral ?? []),
  ]),
);
