import { nonce } from "#system/ids.ts";
import { withAnyLock } from "#system/lock.ts";
import { thisProcess } from "#system/processes.ts";
import { registerProcess } from "./processes.ts";
import { lockPath, type Project } from "./project.ts";

/** Waits as long as it takes for one of the named locks, and tells the user what for. */
export async function takeTurn<T>(
  project: Project,
  names: string[],
  waitingFor: string,
  work: (index: number) => Promise<T>,
): Promise<T> {
  let stopWaiting = (): void => {};
  const onWait = (): void => {
    stopWaiting = project.observer.step(`Waiting for ${waitingFor}`);
  };
  const inTurn = (index: number): Promise<T> => {
    stopWaiting();
    return work(index);
  };
  const locks = names.map((name) => lockPath(project, name));
  // `down` has to end us too, or we would take the death of a gate for its failure.
  const unregister = registerProcess(project, { root: thisProcess(), mark: nonce() });
  try {
    return await withAnyLock(locks, inTurn, { timeoutMs: Number.POSITIVE_INFINITY, onWait });
  } finally {
    unregister();
  }
}
