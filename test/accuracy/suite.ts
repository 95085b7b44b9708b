import type { TestCluster } from '../support/test-cluster.ts';

/** One generated scenario: what Plimsoll said, and what Kubernetes then did. */
export interface Trial {
  seed: number;
  predicted: 'pass' | 'warn' | 'deny';
  /** The denials and warnings. */
  said: string[];
  failed: boolean;
  /** Whether Kubernetes refused something on the way, in a scenario that worked. */
  delayed?: boolean;
  /** Whether something in `said` names the cause that Kubernetes gave for the failure or the delay. */
  namesCause: boolean;
  /** Where a scenario is also run under Plimsoll's verdicts: whether one that works without them ended worse. */
  harmed?: boolean;
  /** Where the remedies of a failure are tried: whether the workload then ran. */
  remedyWorked?: boolean;
  /** What happened, and the objects with which to repeat it. */
  details: object;
}

export interface Summary {
  wrong: Trial[];
  /** Those in which Plimsoll left the outcome open. */
  hedged: Trial[];
  lines: string[];
  /** Why the run fails. */
  complaints: string[];
}

export interface Suite {
  /** The number of scenarios in a full run. */
  size: number;
  /** The mildest prediction that is wrong for a scenario that works. */
  falseAlarmFrom: 'warn' | 'deny';
  /** The share of the failures whose cause must be named. */
  leastFound: number;
  /** Extra flags, for a suite that gets a control plane of its own. */
  flags?: Record<string, string[]>;
  /** Further lines for the report. */
  furtherLines?(trials: Trial[]): string[];
  /** Runs one scenario for each seed. */
  run(cluster: TestCluster, seeds: number[]): Promise<Trial[]>;
  /** For a suite that compares more than a verdict. It replaces the usual report. */
  summarize?(trials: Trial[]): Summary;
}

/** Idle warnings must stay below this share of the scenarios that worked. */
const IDLE_SHARE = 0.02;

export function seedsFrom(first: number, count: number) {
  return Array.from({ length: count }, (_, index) => first + index);
}

export function tally({ falseAlarmFrom, leastFound }: Pick<Suite, 'falseAlarmFrom' | 'leastFound'>, trials: Trial[]) {
  const failures = trials.filter(({ failed }) => failed);
  const worked = trials.filter(({ failed }) => !failed);
  const warned = worked.filter(({ predicted }) => predicted === 'warn');
  const idle = warned.filter(({ namesCause }) => !namesCause);
  const missed = failures.filter(({ namesCause }) => !namesCause);
  const falseAlarms = worked.filter(
    (trial) => trial.harmed || trial.predicted === 'deny' || (falseAlarmFrom === 'warn' && idle.includes(trial)),
  );
  const unmended = trials.filter(({ remedyWorked }) => remedyWorked === false);
  const complaints = [
    falseAlarms.length > 0 && 'there are false alarms',
    unmended.length > 0 && 'a remedy did not work',
    failures.length - missed.length < failures.length * leastFound &&
      `fewer than ${leastFound * 100}% of the failures had their cause named`,
    idle.length > 0 &&
      idle.length >= worked.length * IDLE_SHARE &&
      `${IDLE_SHARE * 100}% or more of the scenarios that worked got idle warnings`,
  ].filter((complaint) => complaint !== false);
  return {
    failures,
    worked,
    falseAlarms,
    missed,
    unmended,
    /** Worked, after a delay whose cause a warning named. */
    foretold: warned.filter(({ namesCause }) => namesCause),
    /** Worked, with warnings that foretold neither a delay nor a failure. */
    idle,
    unwarnedDelays: worked.filter(({ predicted, delayed }) => delayed && predicted === 'pass'),
    /** Why the run fails. */
    complaints,
  };
}

/** The trials under each message, less its remedy, names and figures. The commonest comes first. */
export function byShape(trials: Trial[]) {
  const shapeOf = (message: string) =>
    message
      .replace(/; [^;]*$/, '')
      .replaceAll(/"[^"]*"/g, '"…"')
      .replaceAll(/room for \S+ pods?|\d[\w.]* of [\w./-]+/g, 'AMOUNT')
      .replaceAll(/\d[\w.]*/g, 'N');
  const groups = new Map<string, { example: string; seeds: Set<number> }>();
  for (const { seed, said } of trials) {
    for (const example of said) {
      const group = groups.get(shapeOf(example)) ?? { example, seeds: new Set() };
      groups.set(shapeOf(example), group);
      group.seeds.add(seed);
    }
  }
  return [...groups]
    .map(([shape, { example, seeds }]) => ({ shape, example, seeds: [...seeds] }))
    .toSorted((a, b) => b.seeds.length - a.seeds.length);
}
