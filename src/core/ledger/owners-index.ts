import { linkSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createAtomic, ifPresent, listFolder, readText, remove } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { refuse } from "#system/problems.ts";
import { waitFor } from "#system/watch.ts";
import type { Project } from "../project/project.ts";

const OUR_LOCK =
  "team is moving the base branch. If it was killed, any writing command finishes the move: team commit\n";
const DRAFT = "team-index-";

/**
 * Works on a draft of the owner's index while holding git's own lock on it, so that no `git commit` can come between
 * the move of the branch and the update of its files. Call it under the ledger's lock: a lock file with our text in it
 * is then one that a killed process left, and is taken over.
 */
export async function withOwnersIndex<T>({ gitDir }: Project, work: (draft: string) => Promise<T>): Promise<T> {
  const index = join(gitDir, "index");
  const lock = `${index}.lock`;
  const take = (): true | undefined =>
    readText(lock) === OUR_LOCK || createAtomic(lock, OUR_LOCK, { durable: false }) || undefined;
  if (!(take() ?? (await waitFor(take, { pollMs: 50, timeoutMs: 5000 })))) {
    refuse("git-busy", `Another git command holds ${lock}.`, "Let it finish. If none is running, delete that file.");
  }
  const draft = join(gitDir, DRAFT + nonce());
  try {
    for (const name of listFolder(gitDir)) if (name.startsWith(DRAFT)) remove(join(gitDir, name));
    // A link keeps the index's own time, by which git knows which entries to distrust.
    ifPresent(() => linkSync(index, draft));
    const result = await work(draft);
    ifPresent(() => renameSync(draft, index));
    return result;
  } finally {
    remove(draft);
    remove(lock);
  }
}
