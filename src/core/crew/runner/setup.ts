import { join } from "node:path";
import { bashCommand } from "#system/bash.ts";
import { listFolder, readText, remove, writeAtomic } from "#system/files.ts";
import { git } from "#system/git.ts";
import { copyIndex } from "#system/git-objects.ts";
import { writePrivateGitDir } from "#system/private-git.ts";
import { elapsed } from "#system/text.ts";
import type { Project } from "../../project/project.ts";
import { checkoutAt } from "../../project/repository.ts";
import { type SeatRecord, seatFolder } from "../seat-record.ts";
import { pointWorktreeAt } from "../worktree-repair.ts";
import type { Ending, Parent } from "./parent.ts";

/** Undefined where it succeeds. */
async function failureOf(parent: Parent, script: string, timeoutMs: number): Promise<Ending | undefined> {
  const { exited } = await parent.start({ phase: "setup" }, bashCommand(script));
  let late: string | undefined;
  const timer = setTimeout(() => {
    late = `timed out after ${elapsed(timeoutMs)}`;
    void parent.endChild();
  }, timeoutMs);
  const { code, cause } = await exited;
  clearTimeout(timer);
  return code === 0 && !late ? undefined : { code, cause: `setup ${late ?? cause}`, failedSetup: script };
}

/**
 * Runs the project's setup in a seat's worktree if it is due, and says how it failed. Meanwhile the worktree belongs
 * to a throwaway repository, so that what setup writes to git's config or hooks never reaches the owner's.
 */
export async function setUpSeat(
  project: Project,
  { seat, cwd, task }: SeatRecord,
  parent: Parent,
): Promise<Ending | undefined> {
  const { setup } = project.config;
  const gitDir = checkoutAt(cwd)?.gitDir;
  if (!setup || !gitDir) return undefined;
  // It lives and dies with the worktree that it describes.
  const stampFile = join(gitDir, "team-setup");
  const { setupStamp } = await import("../../project/setup-stamp.ts");
  const stamp = (await setupStamp(project, cwd)) ?? JSON.stringify([task, setup.run]);
  if (readText(stampFile) === stamp) return undefined;
  remove(stampFile);

  const throwaway = seatFolder(project, seat, "setup.git");
  await writePrivateGitDir(throwaway, project.commonDir, await git(cwd, ["rev-parse", "HEAD"]));
  for (const name of listFolder(gitDir)) {
    if (name === "index" || name.startsWith("sharedindex.")) copyIndex(join(gitDir, name), join(throwaway, name));
  }
  try {
    pointWorktreeAt(cwd, throwaway);
    project.observer.notice(`Setting up: ${setup.run}`);
    const failure = await failureOf(parent, setup.run, setup.timeout);
    if (!failure) writeAtomic(stampFile, stamp);
    return failure;
  } finally {
    pointWorktreeAt(cwd, gitDir);
  }
}
