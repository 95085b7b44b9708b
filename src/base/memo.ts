/** Derives a value from an object that never changes, and keeps it for as long as the object. */
export function oncePerObject<T extends object, Derived>(derive: (object: T) => Derived): (object: T) => Derived {
  const known = new WeakMap<T, Derived>();
  return (object) => {
    let derived = known.get(object);
    if (derived === undefined) known.set(object, (derived = derive(object)));
    return derived;
  };
}

/** Derives a value once for all the items that have the same key. */
export function oncePerKey<T, Derived>(keyOf: (item: T) => string, derive: (item: T) => Derived): (item: T) => Derived {
  const known = new Map<string, { readonly derived: Derived }>();
  return (item) => {
    const key = keyOf(item);
    let entry = known.get(key);
    if (entry === undefined) known.set(key, (entry = { derived: derive(item) }));
    return entry.derived;
  };
}
