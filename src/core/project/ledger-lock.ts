import { join } from "node:path";
import { removeStaleDrafts } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { LEDGER_PATHS } from "./ledger-paths.ts";
import { lockPath, type Project } from "./project.ts";

/** Held for every change to the ledger paths. It first clears away what a killed holder was writing. */
export function withLedgerLock<T>(project: Project, work: () => T | Promise<T>, timeoutMs?: number): Promise<T> {
  const onAbandoned = (): void => {
    for (const path of LEDGER_PATHS) removeStaleDrafts(join(project.root, path), { recursive: true });
    removeStaleDrafts(project.gitDir);
  };
  return withLock(lockPath(project, "ledger"), work, { onAbandoned, timeoutMs });
}
