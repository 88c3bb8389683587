import { finishLanding } from "../ledger/write-records.ts";
import { applyDeferredIfPossible } from "../mail/deferred.ts";
import { isBaseCheckedOut, type Project } from "../project/project.ts";

/** Brings the ledger up to date before a command acts on it: an interrupted landing, then what workers have stored. */
export async function settle(project: Project): Promise<void> {
  if (await isBaseCheckedOut(project)) await finishLanding(project);
  await applyDeferredIfPossible(project);
}
