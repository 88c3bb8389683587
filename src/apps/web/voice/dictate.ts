import { Listener } from "./listener.ts";

/** Adds what is said to a draft, until `signal` aborts or the page is hidden. The last words are waited for. */
export async function dictate(
  project: string,
  draft: { value: string },
  signal: AbortSignal,
  onListening: (listening: boolean) => void,
): Promise<void> {
  if (signal.aborted) return;
  let failure: unknown;
  const over = new AbortController();
  const ended = new Promise((resolve) => over.signal.addEventListener("abort", resolve));
  const fail = (error: unknown): void => {
    failure ??= error;
    over.abort();
  };
  const listen = (): Promise<void> => listener.listen().then(() => onListening(!over.signal.aborted), fail);
  const listener = new Listener(project, {
    heard: (text) => {
      if (text) draft.value += /\S$/.test(draft.value) ? ` ${text}` : text;
    },
    devices: listen,
    failed: fail,
  });
  signal.addEventListener("abort", () => over.abort());
  document.addEventListener("visibilitychange", () => over.abort(), { signal: over.signal });
  const opened = listen();
  await ended;
  onListening(false);
  await Promise.all([listener.release(), opened]);
  if (failure) throw failure;
}
