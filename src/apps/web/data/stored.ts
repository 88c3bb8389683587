import { effect, type Signal, signal } from "@preact/signals";

const known = new Map<string, Signal<unknown>>();

/** A value that outlasts a reload: a preference, or text that is not sent yet. One key always gives one signal. */
export function stored<T>(key: string, initial: T): Signal<T> {
  if (known.has(key)) return known.get(key) as Signal<T>;
  const value = signal<T>(JSON.parse(localStorage.getItem(key) ?? "null") ?? initial);
  effect(() => {
    const text = JSON.stringify(value.value);
    try {
      if (text === JSON.stringify(initial)) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
    } catch {
      // With the storage full, the value still lasts as long as the page.
    }
  });
  known.set(key, value);
  return value;
}
