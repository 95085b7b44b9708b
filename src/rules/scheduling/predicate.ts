/** What is said of Nodes, in both numbers: `has the taint gpu:NoSchedule` and `have the taint gpu:NoSchedule`. */
export interface Predicate {
  readonly one: string;
  readonly many: string;
}

const verb =
  (one: string, many: string) =>
  (rest: string): Predicate => ({ one: `${one} ${rest}`, many: `${many} ${rest}` });

export const is = verb('is', 'are');
export const has = verb('has', 'have');
export const lacks = verb('lacks', 'lack');
export const fails = verb('fails', 'fail');
export const would = verb('would', 'would');

/** Joins them, and says each only once. */
export function allOf(predicates: readonly Predicate[]): Predicate {
  const join = (form: keyof Predicate): string => [...new Set(predicates.map((each) => each[form]))].join(' and also ');
  return { one: join('one'), many: join('many') };
}
