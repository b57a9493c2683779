import { useLayoutEffect, useState } from "preact/hooks";

/** A value outside the component tree, which components can follow with `useStore`. */
export class Store<T> {
  readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [value, setValue] = useState(store.value);
  useLayoutEffect(() => {
    store.listeners.add(setValue);
    setValue(store.value);
    return () => void store.listeners.delete(setValue);
  }, [store]);
  return value;
}
