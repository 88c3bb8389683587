import { join } from "node:path";
import { listFolder, removeFile, writeAtomic } from "#system/files.ts";
import { retireBranch } from "../crew/release.ts";
import { untidyFolder } from "../ledger/journal.ts";
import { findTask, readLedger } from "../ledger/ledger.ts";
import type { Project } from "../project/project.ts";
import { landedWork } from "../review/landed-work.ts";

export function expectLanding(project: Project, id: string): void {
  writeAtomic(join(untidyFolder(project), id), "", { durable: false });
}

/** Frees the seat and removes the branch of each task that did land, also in a merge that was killed. Needs the turn to land. */
export async function tidyExpected(project: Project): Promise<void> {
  const ids = listFolder(untidyFolder(project));
  const ledger = ids.length > 0 ? await readLedger(project) : undefined;
  for (const id of ids) {
    const task = ledger && findTask(ledger, id);
    const commit = task && (await landedWork(project, task));
    if (task && commit) await retireBranch(project, task, commit);
    removeFile(join(untidyFolder(project), id));
  }
}
