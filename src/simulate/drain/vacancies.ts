import { EMPTY_LIST } from '../../base/decode.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Demand } from '../scheduler/run/demand.ts';
import type { Stranding } from './findings.ts';
import type { Successor } from './successors.ts';

/** The place of a Pod that has gone, until its successor has a Node. */
export interface Vacancy {
  readonly pod: PodRecord;
  readonly successor: Successor;
  readonly demand: Demand;
  /** The Node whose drain caused it. Undefined for a Pod that was Pending before. */
  readonly cause: string | undefined;
  /** The successor, once its controller has made it. */
  made: PodRecord | undefined;
  /** Why that has not happened. */
  obstacle: Stranding | undefined;
}

/** Up to here, all vacancies are tried again after any change. */
export const FEW_VACANCIES = 30;

/** As in the scheduler's queue, what has failed is set aside until something happens that may help it. */
export class VacancyQueue {
  readonly #due: Vacancy[] = [];
  readonly #parked = new Map<string, Set<Vacancy>>();
  #parkedCount = 0;
  readonly #forAutoscaler = new Set<Vacancy>();
  readonly #touched = new Set<string>();

  add(vacancy: Vacancy): void {
    this.#due.push(vacancy);
  }

  /** An autoscaler has had its chance with a Pod that was Pending before. */
  park(vacancy: Vacancy, asksAutoscaler: boolean): void {
    const { namespace } = vacancy.pod;
    this.#parked.set(namespace, (this.#parked.get(namespace) ?? new Set<Vacancy>()).add(vacancy));
    this.#parkedCount++;
    if (asksAutoscaler && vacancy.made && vacancy.cause !== undefined) this.#forAutoscaler.add(vacancy);
  }

  /** A Pod of this namespace has come or gone, which bears on its quotas, spreads and affinities. */
  touch(namespace: string): void {
    this.#touched.add(namespace);
  }

  #unpark(vacancy: Vacancy): void {
    const { namespace } = vacancy.pod;
    const parked = this.#parked.get(namespace);
    parked?.delete(vacancy);
    if (parked?.size === 0) this.#parked.delete(namespace);
    this.#forAutoscaler.delete(vacancy);
    this.#parkedCount--;
  }

  #wake(namespaces: Iterable<string>): void {
    for (const namespace of namespaces) {
      for (const vacancy of this.parkedIn(namespace)) {
        this.#unpark(vacancy);
        this.#due.push(vacancy);
      }
    }
    this.#touched.clear();
  }

  takeDue(isDue: () => boolean = () => true): Vacancy[] {
    if (this.#touched.size > 0) this.#wake(this.#parkedCount <= FEW_VACANCIES ? this.#parked.keys() : this.#touched);
    const taken: Vacancy[] = [];
    for (const vacancy of this.#due.splice(0)) (isDue() ? taken : this.#due).push(vacancy);
    return taken;
  }

  takeForAutoscaler(): Vacancy[] {
    const taken = [...this.#forAutoscaler];
    for (const vacancy of taken) this.#unpark(vacancy);
    return taken;
  }

  takeAll(): Vacancy[] {
    this.#wake(this.#parked.keys());
    return this.#due.splice(0);
  }

  parkedIn(namespace: string): Iterable<Vacancy> {
    return this.#parked.get(namespace) ?? EMPTY_LIST;
  }
}
