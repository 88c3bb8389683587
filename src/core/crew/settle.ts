import { existsSync } from "node:fs";
import { journalFile } from "../ledger/journal.ts";
import { applyDeferredIfPossible } from "../mail/deferred.ts";
import { isBaseCheckedOut, type Project } from "../project/project.ts";

/** Brings the ledger up to date before a command acts on it: an interrupted landing, then what workers have stored. */
export async function settle(project: Project): Promise<void> {
  if (existsSync(journalFile(project)) && (await isBaseCheckedOut(project))) {
    await (await import("../ledger/write.ts")).writeLedger(project, () => {});
  }
  await applyDeferredIfPossible(project);
}
