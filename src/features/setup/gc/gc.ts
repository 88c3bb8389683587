import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { withCrewLock } from "#core/crew/seat-record.ts";
import { readLedger } from "#core/ledger/ledger.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { lockHolder, tryLock } from "#system/lock.ts";
import { errorMessage } from "#system/problems.ts";
import { spareBranches } from "./branches.ts";
import { spareMail } from "./mail.ts";
import { reviewLocks, spareOfReviews } from "./reviews.ts";
import { spareLaunches, spareWorktrees } from "./seats.ts";
import { isOlder, type Kind, pathsIn, type Spare, type Sweep, spareFiles } from "./spare.ts";

/** Scratch folders and hooks' logs name no owner. No command uses one for this long. */
const LONGEST_USE = 24 * 3_600_000;

export interface Collected {
  /** Removed, or without `yes`, ready to be. */
  spare: { kind: Kind; name: string; bytes: number }[];
  kept: { kind: Kind; name: string; reason: string }[];
}

function bytesOf(path: string): number {
  try {
    const stats = lstatSync(path);
    const inside = stats.isDirectory() ? readdirSync(path) : [];
    return inside.reduce((sum, name) => sum + bytesOf(join(path, name)), stats.blocks * 512);
  } catch {
    // The size is only for show, and what cannot be read is reported when it is removed.
    return 0;
  }
}

/** Lists what is spare and older than `ageMs`, and with `yes` removes it. */
export async function collectGarbage(project: Project, ageMs: number, yes: boolean): Promise<Collected> {
  if (yes) authorize(project, "configure");
  const sweep: Sweep = { project, ledger: await readLedger(project), cutoff: Date.now() - ageMs };
  const result: Collected = { spare: [], kept: [] };
  const take = async (found: Spare[]): Promise<void> => {
    for (const item of found) {
      const { kind, name } = item;
      if ("kept" in item) {
        result.kept.push({ kind, name, reason: item.kept });
        continue;
      }
      const bytes = kind === "branch" ? 0 : bytesOf(name);
      try {
        if (yes) await item.remove();
        result.spare.push({ kind, name, bytes });
      } catch (error) {
        result.kept.push({ kind, name, reason: errorMessage(error) });
      }
    }
  };

  const locks = reviewLocks(project);
  const releases = yes ? locks.map((lock) => tryLock(lock)) : [];
  try {
    const busy = yes ? releases.includes(undefined) : locks.some(lockHolder);
    const reason = "a review or a landing is under way, so logs and evidence stay too";
    if (busy) result.kept.push({ kind: "checkout", name: statePath(project, "checkouts"), reason });
    else await take(spareOfReviews({ ...sweep, ledger: await readLedger(project) }));
  } finally {
    for (const release of releases) release?.();
  }

  const ofSeats = async (): Promise<void> => take([...spareLaunches(sweep), ...(await spareWorktrees(sweep))]);
  await (yes ? withCrewLock(project, ofSeats) : ofSeats());
  const unused = (folder: string, cutoff: number): string[] =>
    pathsIn(statePath(project, folder)).filter((path) => isOlder(path, Math.min(cutoff, Date.now() - LONGEST_USE)));
  await take([
    ...spareFiles("log", unused("logs/hooks", sweep.cutoff)),
    ...spareFiles("scratch", unused("tmp", Date.now())),
  ]);
  await take([...spareMail(sweep), ...(await spareBranches(sweep))]);
  return result;
}
