import type { Node } from '../../kube/objects/node.ts';
import { pinsPodsToNodes } from '../../kube/workload/types.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { SchedulerRun } from '../scheduler/run/scheduler-run.ts';
import type { DrainFacts } from './facts.ts';
import { Findings, type Stranding } from './findings.ts';
import { Replacements, type DrainScene } from './replacements.ts';
import { VacancyQueue, type Vacancy } from './vacancies.ts';

/** Each explanation goes through all Nodes. */
export const MOST_EXPLAINED = 200;

/** `kubectl drain` leaves static Pods and those of DaemonSets, unless they have finished. */
export function isEvicted(pod: PodRecord, facts: DrainFacts): boolean {
  return !facts.ofPod(pod).isMirror && (pod.state === 'finished' || !pinsPodsToNodes(pod.profile.owner));
}

/** `kubectl drain --ignore-daemonsets --delete-emptydir-data --force`, under one set of the scheduler's choices. */
export class DrainRun {
  readonly findings = new Findings();
  /** Of Nodes that take turns: those whose drain could have gone otherwise. */
  readonly closeCalls = new Set<string>();
  readonly #scene: DrainScene;
  readonly #run: SchedulerRun;
  readonly #replacements: Replacements;
  readonly #queue = new VacancyQueue();

  constructor(scene: DrainScene, run: SchedulerRun, pending: readonly PodRecord[]) {
    this.#scene = scene;
    this.#run = run;
    this.#replacements = new Replacements(scene, run, this.findings, this.#queue);
    for (const pod of pending) this.#replacements.awaitRoom(pod);
    this.#replacements.settle();
  }

  /** All are cordoned first. Then they are drained in turn, with no wait for the successors in between. */
  drainTogether(nodes: readonly Node[]): void {
    for (const node of nodes) this.#run.setCordoned(node, true);
    for (const node of nodes) this.#drain(node);
    this.#replacements.settle();
    const open = this.#queue.takeAll();
    for (const vacancy of open) this.#reportStranded(vacancy, false);
    for (const node of nodes) this.#reportReturned(node);
    this.#reportStillDown(open);
  }

  /** Each Node is cordoned, drained and uncordoned, and the successors are waited for, before the next. */
  drainEach(nodes: readonly Node[]): void {
    let waiting = this.#queue.takeAll();
    for (const node of nodes) {
      const before = this.#run.closeCalls + this.#replacements.doubts;
      this.#run.setCordoned(node, true);
      this.#drain(node);
      this.#replacements.settle();
      if (this.#run.closeCalls + this.#replacements.doubts > before) this.closeCalls.add(node.name);
      const stranded = this.#queue.takeAll();
      for (const vacancy of stranded) this.#reportStranded(vacancy, true);
      this.#run.setCordoned(node, false);
      waiting = this.#replacements.offer(node, [...waiting, ...stranded]);
    }
    for (const vacancy of waiting) this.#reportStranded(vacancy, false);
    this.#reportStillDown(waiting);
  }

  /** All evictions are asked for at once, and those that are refused are asked for again and again. */
  #drain({ name }: Node): void {
    const { cluster, choices } = this.#run;
    const replacements = this.#replacements;
    replacements.current = name;
    const all = cluster.podsOn(name).filter((pod) => isEvicted(pod, this.#scene.facts));
    let left = choices.arrange(all, ({ state }) => Number(state !== 'ready'));
    for (let isMoving = true; isMoving;) {
      // One may have been preempted meanwhile.
      const present = left === all ? left : left.filter((pod) => cluster.podsOn(name).includes(pod));
      left = present.filter((pod) => !this.#evict(pod, name));
      isMoving = left.length > 0 && (replacements.proceed() || replacements.settle() || left.length < present.length);
    }
    for (const pod of left) {
      const block = replacements.blockOf(pod);
      if (block !== undefined) replacements.report({ type: 'blocked', block }, pod, !this.#mayGetNode(pod));
    }
  }

  /** Whether an autoscaler that shows too little of itself may yet add a Node for a sibling. */
  #mayGetNode({ namespace, profile }: PodRecord): boolean {
    const sibling = [...this.#queue.parkedIn(namespace)].find(
      ({ pod, made }) => made && pod.profile.owner?.name === profile.owner?.name,
    );
    return sibling !== undefined && this.#run.hasDoubt(sibling.demand);
  }

  #evict(pod: PodRecord, nodeName: string): boolean {
    const { facts } = this.#scene;
    const replacements = this.#replacements;
    if (replacements.blockOf(pod) !== undefined) return false;
    const { localVolumes: volumes, finalizers } = facts.ofPod(pod);
    if (isActive(pod) && volumes.length > 0) replacements.report({ type: 'local-data', volumes }, pod);
    // The drain waits until the Pod is gone, which takes a kubelet and whoever owns its finalizers.
    const readiness = pod.state === 'finished' ? 'True' : facts.readinessOf(nodeName);
    if (readiness !== 'True') {
      const code = readiness === 'False' ? 'node-not-ready' : 'node-unreachable';
      replacements.report({ type: 'blocked', block: { code } }, pod, code === 'node-unreachable');
    } else if (finalizers.length > 0) {
      replacements.report({ type: 'blocked', block: { code: 'finalizer', finalizers } }, pod, false);
    }
    this.#run.remove(pod);
    replacements.vacate(pod);
    return true;
  }

  #strandingOf({ pod, demand, successor, obstacle }: Vacancy): Stranding {
    if (obstacle !== undefined) return obstacle;
    const { census, explained } = this.#scene;
    const owner = census.ownerOf(pod);
    const known = explained.get(owner);
    if (known !== undefined) return known;
    const why = explained.size < MOST_EXPLAINED ? this.#run.explain(demand) : undefined;
    const stranding = { code: 'no-node', why, volumes: successor.volumes } as const;
    explained.set(owner, stranding);
    return stranding;
  }

  #reportStranded(vacancy: Vacancy, endsWithStep: boolean): void {
    const { pod, demand, cause, made } = vacancy;
    if (cause === undefined) return;
    const owner = this.#scene.census.ownerOf(pod);
    const effect = { type: 'stranded', stranding: this.#strandingOf(vacancy), endsWithStep } as const;
    this.findings.add(effect, owner, { pod: pod.name, node: cause }, !(made && this.#run.hasDoubt(demand)));
    if (!endsWithStep) this.findings.amend(effect, owner);
  }

  /** Successors that tolerate the cordon, or name the Node, are on it when the drain has ended. */
  #reportReturned(node: Node): void {
    const { cluster, facts } = this.#scene;
    const pods = this.#run.cluster.podsOn(node.name).filter((pod) => isEvicted(pod, facts));
    this.#replacements.current = node.name;
    for (const pod of pods) {
      if (cluster.forHint('Pod').get(pod.namespace, pod.name) === pod) continue;
      const stranding = { code: 'node-name', node: node.name } as const;
      const isNamed = Boolean(pod.profile.sample.spec.nodeName);
      this.#replacements.report(
        isNamed ? { type: 'stranded', stranding, endsWithStep: false } : { type: 'returns' },
        pod,
      );
    }
  }

  #reportStillDown(open: readonly Vacancy[]): void {
    const lost = this.findings.all().filter(({ effect }) => effect.type === 'lost');
    const owners = [...open.map(({ pod }) => this.#scene.census.ownerOf(pod)), ...lost.map(({ owner }) => owner)];
    for (const owner of owners) {
      if (this.#replacements.readyOf(owner) === 0) this.findings.amend({ type: 'down', isForGood: true }, owner);
    }
  }
}
