import { setTimeout as delay } from "node:timers/promises";
import { isAlive, listProcesses, type ProcessId, type ProcessInfo, readProc } from "./processes.ts";

/** Inherited by all that a program starts, so that a child which left its group and parent is still known as ours. */
export const TREE_VARIABLE = "TEAM_TREE";

export interface ProcessTree {
  /** The process that we started. */
  root?: ProcessId;
  /** The value of TREE_VARIABLE that it was given. */
  mark: string;
}

function members({ root, mark }: ProcessTree, known: ProcessId[]): ProcessInfo[] {
  const all = listProcesses();
  const seeds = root ? [root, ...known] : known;
  const rootAlive = isAlive(root);
  const found = new Map<number, ProcessInfo>();
  for (const entry of all) {
    const ours =
      seeds.some((seed) => seed.pid === entry.pid && seed.started === entry.started) ||
      (rootAlive && entry.group === root?.pid) ||
      `\0${readProc(entry.pid, "environ")}`.includes(`\0${TREE_VARIABLE}=${mark}\0`);
    if (ours) found.set(entry.pid, entry);
  }
  for (const parent of found.keys()) {
    for (const entry of all) if (entry.parent === parent) found.set(entry.pid, entry);
  }
  found.delete(process.pid);
  return [...found.values()];
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself in the meantime.
  }
}

/** Asks a tree to end, forces it after the grace period, and returns once it has. The caller is spared. */
export async function endTree(tree: ProcessTree, graceMs = 2000): Promise<void> {
  const started = Date.now();
  let left = members(tree, []);
  for (const { pid } of left) sendSignal(pid, "SIGTERM");
  // A process stuck in the kernel outlives SIGKILL, and must not hang us too.
  while (left.length > 0 && Date.now() - started < graceMs + 5000) {
    if (Date.now() - started >= graceMs) for (const { pid } of left) sendSignal(pid, "SIGKILL");
    await delay(10);
    left = members(tree, left);
  }
}
