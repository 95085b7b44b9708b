import { onTestFinished, vi } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import type { KindName } from '../../src/snapshot/kinds.ts';
import { Store } from '../../src/snapshot/store.ts';

export const ENGINE = 'engine';

/** Until the test ends, notes each kind that is looked up in a Store, under the id of the rule that asks or ENGINE. */
export function watchLookups() {
  const lookups = new Map([ENGINE, ...RULES.map(({ id }) => id)].map((asker) => [asker, new Set<KindName>()]));
  let asker = ENGINE;

  function onBehalfOf<T>(id: string, work: () => T) {
    const before = asker;
    asker = id;
    try {
      return work();
    } finally {
      asker = before;
    }
  }

  function around(owner: any, name: string, wrapper: (original: (...args: any[]) => any, args: any[]) => unknown) {
    const original = owner[name];
    const spy = vi.spyOn(owner, name).mockImplementation(function (this: unknown, ...args: any[]) {
      return wrapper(original.bind(this), args);
    });
    onTestFinished(() => spy.mockRestore());
  }

  /** What the engine looks up in a function of the context, such as to predict a Pod, is not the rule's doing. */
  const withEngineApart = (context: any) =>
    new Proxy(context, {
      get: (_, key) =>
        typeof context[key] === 'function'
          ? (...args: unknown[]) => onBehalfOf(ENGINE, () => context[key](...args))
          : context[key],
    });

  /** A hook is a generator, which does its work as it is read. */
  function* problemsOf(id: string, start: () => Iterable<unknown>) {
    const problems = onBehalfOf(id, () => start()[Symbol.iterator]());
    for (;;) {
      const { done, value } = onBehalfOf(id, () => problems.next());
      if (done) return;
      yield value;
    }
  }

  for (const method of ['get', 'list', 'find', 'coverage']) {
    around(Store.prototype, method, (original, args) => {
      lookups.get(asker)!.add(args[0]);
      return original(...args);
    });
  }
  for (const rule of RULES) {
    const hooks = [
      ...Object.keys(rule).flatMap((name) =>
        /^(patch|check|inspect)(?!Object)/.test(name) ? { owner: rule, name } : [],
      ),
      ...Object.keys(rule.checkObject ?? {}).map((name) => ({ owner: rule.checkObject, name })),
    ];
    for (const { owner, name } of hooks) {
      around(owner, name, (hook, [subject, context]) =>
        problemsOf(rule.id, () => hook(subject, withEngineApart(context))),
      );
    }
  }
  return lookups;
}
