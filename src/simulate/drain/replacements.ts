import type { Node } from '../../kube/objects/node.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { pinsPodsToNodes } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { replacementOf } from '../scheduler/run/demand.ts';
import { bulkOf } from '../scheduler/run/node-room.ts';
import type { SchedulerRun } from '../scheduler/run/scheduler-run.ts';
import { Budgets } from './budgets.ts';
import type { Census } from './census.ts';
import type { DrainFacts } from './facts.ts';
import type { Block, Effect, Findings, Owner, Stranding } from './findings.ts';
import { Quotas } from './quotas.ts';
import { ordinalOf, wantedBy, type Successor, type Successors } from './successors.ts';
import { FEW_VACANCIES, type Vacancy, type VacancyQueue } from './vacancies.ts';

/** What all runs of one drain share. */
export interface DrainScene {
  /** As it is before the drain. */
  readonly cluster: ClusterView;
  readonly facts: DrainFacts;
  readonly census: Census;
  readonly successors: Successors;
  /** Why an owner's Pod found no Node, in the first run in which it did not. */
  readonly explained: Map<Owner, Stranding>;
}

/** In a shuffled run, how often a successor is so slow that the next evictions overtake it. */
const LATE_SHARE = 0.2;

/** What the controllers, the quotas and the scheduler do about the Pods that one run of a drain takes away. */
export class Replacements {
  readonly #scene: DrainScene;
  readonly #run: SchedulerRun;
  readonly #findings: Findings;
  readonly #budgets: Budgets;
  readonly #quotas: Quotas;
  readonly #ready = new Map<Owner, number>();
  /** By controller: the Pods that it has lost, and those of them that it did not want anyway. */
  readonly #losses = new Map<Workload, { evicted: number; unwanted: number }>();
  readonly #failedJobs = new Set<Workload>();
  /** Those of them whose other Pods have yet to be deleted. */
  readonly #endingJobs: Workload[] = [];
  readonly #rivalsServed = new Set<string>();
  readonly #queue: VacancyQueue;
  /** The Node that is being drained. What happens before the first is not the drain's doing. */
  current: string | undefined;
  /** How often something has been taken for granted that the unlucky run does not. */
  doubts = 0;

  constructor(scene: DrainScene, run: SchedulerRun, findings: Findings, queue: VacancyQueue) {
    this.#queue = queue;
    this.#scene = scene;
    this.#run = run;
    this.#findings = findings;
    this.#budgets = new Budgets(scene.census, scene.facts);
    this.#quotas = new Quotas(scene.successors.limitsIn);
  }

  /** The Pod of this name before the drain. */
  #original(pod: PodRecord): PodRecord {
    return this.#scene.cluster.forHint('Pod').get(pod.namespace, pod.name) ?? pod;
  }

  /** An operator may give a successor the labels that it gave to the old Pod, or it may not. */
  #pdbsOf(pod: PodRecord): readonly Pdb[] {
    const pdbs = this.#scene.census.pdbsOf(pod);
    const original = pdbs.length > 0 && this.#run.choices.isUnlucky ? this.#original(pod) : pod;
    if (original === pod) return pdbs;
    const { doubtfulPdbs } = this.#scene.successors.of(original);
    return pdbs.filter((pdb) => !doubtfulPdbs.includes(pdb));
  }

  blockOf(pod: PodRecord): Block | undefined {
    return this.#budgets.blockOf(pod, this.#pdbsOf(pod));
  }

  readyOf(owner: Owner): number {
    return this.#ready.get(owner) ?? this.#scene.census.staffOf(owner).ready;
  }

  report(effect: Effect, pod: PodRecord, isCertain = true): void {
    if (this.current === undefined) return;
    this.#findings.add(effect, this.#scene.census.ownerOf(pod), { pod: pod.name, node: this.current }, isCertain);
  }

  #count(pod: PodRecord, by: 1 | -1): void {
    this.#queue.touch(pod.namespace);
    this.#budgets.change(pod, this.#pdbsOf(pod), by);
    if (pod.state !== 'ready') return;
    const owner = this.#scene.census.ownerOf(pod);
    const ready = this.readyOf(owner) + by;
    this.#ready.set(owner, ready);
    if (ready === 0 && !owner.isBare) this.report({ type: 'down', isForGood: false }, pod);
  }

  /** Whether a controller makes another Pod for this one. */
  #isReplaced(pod: PodRecord, { controller }: Successor): boolean {
    if (controller === undefined) return true;
    const losses = this.#losses.get(controller) ?? { evicted: 0, unwanted: 0 };
    this.#losses.set(controller, losses);
    if (controller.job && ++losses.evicted > this.#scene.facts.evictionsAllowed(controller)) {
      this.report({ type: 'lost', cause: 'job-fails' }, pod);
      if (!this.#failedJobs.has(controller)) this.#endingJobs.push(controller);
      this.#failedJobs.add(controller);
      return false;
    }
    const wanted = wantedBy(controller);
    if (controller.type.identity === 'ordinal') return !(ordinalOf(pod) - controller.firstOrdinal >= wanted);
    if (this.#scene.census.staffOfController(controller).active - losses.unwanted <= wanted) return true;
    losses.unwanted++;
    return false;
  }

  /** A Job that fails deletes its other Pods, and no PDB has a say in that. Whether any has gone. */
  #endFailedJobs(): boolean {
    if (this.#endingJobs.length === 0) return false;
    const [now, before] = [this.#run.cluster.forHint('Pod'), this.#scene.cluster.forHint('Pod')];
    const pods = this.#endingJobs
      .splice(0)
      .flatMap((job) => before.ownedBy(job.namespace, job))
      .flatMap(({ namespace, name }) => now.get(namespace, name) ?? [])
      .filter((pod) => isActive(pod) && pod.nodeName !== undefined);
    for (const pod of pods) {
      this.#run.remove(pod);
      this.vacate(pod);
    }
    return pods.length > 0;
  }

  /** Takes note of a Pod that has been removed from the run. */
  vacate(pod: PodRecord): void {
    this.#count(pod, -1);
    this.#quotas.release(pod);
    if (pod.state === 'finished' || pod.state === 'terminating') return;
    const { owner } = pod.profile;
    if (owner === undefined) return this.report({ type: 'lost', cause: 'no-controller' }, pod);
    const successor = this.#scene.successors.of(this.#original(pod));
    if (!this.#isReplaced(pod, successor)) return;
    const { spec, volumes, worstState, doubtfulPdbs } = successor;
    const state = this.#run.choices.isUnlucky ? worstState : successor.state;
    if (worstState !== successor.state || doubtfulPdbs.length > 0) this.doubts++;
    const demand = { pods: [pod] as const, spec, volumes, state, isPinned: pinsPodsToNodes(owner) };
    this.#queue.add({ pod, successor, demand, cause: this.current, made: undefined, obstacle: undefined });
  }

  /** A Pod that was Pending before competes for the room that there will be. */
  awaitRoom(pod: PodRecord): void {
    const successor = this.#scene.successors.of(pod);
    const demand = { pods: [pod] as const, spec: successor.spec, volumes: successor.volumes };
    // If a Node has room for it now, then it may be waiting for something else, and is not counted on to get ready.
    const { bound, preempted } = this.#run.place({ ...demand, state: 'pending' });
    for (const victim of preempted) this.vacate(victim);
    if (bound.length > 0) return;
    this.#queue.add({ pod, successor, demand, cause: undefined, made: pod, obstacle: undefined });
  }

  #earlierOrdinalOf({ pod, successor: { controller } }: Vacancy): Stranding | undefined {
    if (controller?.type.identity !== 'ordinal' || !controller.pacing.takesTurns) return undefined;
    const [now, before] = [this.#run.cluster.forHint('Pod'), this.#scene.cluster.forHint('Pod')];
    for (let ordinal = controller.firstOrdinal; ordinal < ordinalOf(pod); ordinal++) {
      const name = `${controller.name}-${ordinal}`;
      const earlier = now.get(pod.namespace, name);
      const isKnown = earlier !== undefined || before.get(pod.namespace, name) !== undefined;
      if (isKnown && earlier?.state !== 'ready') return { code: 'earlier-ordinal', pod: name };
    }
    return undefined;
  }

  /** Controllers that lack Pods already may get the freed quota first. */
  #serveRivals(namespace: string): void {
    const { successors } = this.#scene;
    if (successors.limitsIn(namespace).length === 0 || successors.missingIn(namespace).length === 0) return;
    this.doubts++;
    if (!this.#run.choices.isUnlucky || this.#rivalsServed.has(namespace)) return;
    this.#rivalsServed.add(namespace);
    for (const charge of successors.missingIn(namespace)) this.#quotas.admit(namespace, charge);
  }

  #make(vacancy: Vacancy): void {
    const { pod, successor, demand } = vacancy;
    const { namespace } = pod;
    this.#serveRivals(namespace);
    vacancy.obstacle =
      successor.obstacle ?? this.#earlierOrdinalOf(vacancy) ?? this.#quotas.admit(namespace, successor.charge);
    if (vacancy.obstacle !== undefined) return;
    vacancy.made = replacementOf(pod, { ...demand, state: 'pending' });
    this.#count(vacancy.made, 1);
  }

  /** Gives up the place of a Pod whose Job has failed since. Whether it is such a one. */
  #abandon({ successor: { controller }, made }: Vacancy): boolean {
    if (controller === undefined || !this.#failedJobs.has(controller)) return false;
    if (made !== undefined) {
      this.#count(made, -1);
      this.#quotas.release(made);
    }
    return true;
  }

  /** Whether the successor has a Node now, or is no longer wanted. */
  #fill(vacancy: Vacancy, onNewNode: boolean): boolean {
    if (this.#abandon(vacancy)) return true;
    if (vacancy.made === undefined) this.#make(vacancy);
    const { pod, demand, made } = vacancy;
    if (made === undefined) return false;
    let bound: PodRecord | undefined;
    if (demand.spec.nodeName) this.#run.add((bound = replacementOf(pod, demand, demand.spec.nodeName)));
    else {
      const placed = onNewNode ? this.#run.placeOnNewNodes(demand) : this.#run.place(demand);
      [bound] = placed.bound;
      for (const victim of placed.preempted) {
        this.report({ type: 'preempted' }, victim);
        this.vacate(victim);
      }
    }
    if (bound === undefined) return false;
    if (onNewNode) this.report({ type: 'new-node' }, pod);
    this.#count(made, -1);
    this.#count(bound, 1);
    return true;
  }

  #fillAll(vacancies: readonly Vacancy[], onNewNodes: boolean): boolean {
    let hasFilled = false;
    for (const vacancy of this.#run.choices.arrange(vacancies, ({ successor }) => bulkOf(successor.charge.requests))) {
      if (this.#fill(vacancy, onNewNodes)) hasFilled = true;
      else this.#queue.park(vacancy, !onNewNodes);
    }
    // A Job fails only once its Pod has stopped, and the scheduler is quicker than that.
    return this.#endFailedJobs() || hasFilled;
  }

  /** Lets some successors arrive, as while evictions go on. Whether any has. */
  proceed(): boolean {
    const { choices } = this.#run;
    const isDue = (): boolean => choices.order !== 'shuffled' || choices.random() >= LATE_SHARE;
    return this.#fillAll(this.#queue.takeDue(isDue), false);
  }

  /** Goes on until nothing more happens. Whether any successor has arrived. */
  settle(): boolean {
    let hasFilled = false;
    while (this.#fillAll(this.#queue.takeDue(), false) || this.#fillAll(this.#queue.takeForAutoscaler(), true))
      hasFilled = true;
    return hasFilled;
  }

  /** Gives a Node that has come back to the vacancies of earlier steps, and returns those that stay open. */
  offer(node: Node, waiting: readonly Vacancy[]): Vacancy[] {
    const rest: Vacancy[] = [];
    for (const vacancy of waiting) {
      if (waiting.length <= FEW_VACANCIES || vacancy.cause === node.name) this.#queue.add(vacancy);
      else rest.push(vacancy);
    }
    this.settle();
    const left = rest.filter((one) => !(this.#run.mayTake(node, one.demand) && this.#fill(one, false)));
    this.settle();
    return [...left, ...this.#queue.takeAll()];
  }
}
