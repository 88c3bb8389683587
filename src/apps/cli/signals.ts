import { constants } from "node:os";

export interface Interruption {
  signal: AbortSignal;
  /** What a shell expects of a program that this signal has ended. */
  exitCode(): number;
}

/** Turns the first Ctrl-C or kill into an abort. The next one exits as usual. */
export function interruption(): Interruption {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.once(name, () => controller.abort(name));
  const { signal } = controller;
  return { signal, exitCode: () => 128 + constants.signals[signal.reason as NodeJS.Signals] };
}
