import { join } from "node:path";
import { listFolder, readText, remove, writeAtomic } from "#system/files.ts";
import { git } from "#system/git.ts";
import { copyIndex } from "#system/git-objects.ts";
import { writePrivateGitDir } from "#system/private-git.ts";
import type { Project } from "../project/project.ts";
import { checkoutAt } from "../project/repository.ts";
import { type SeatRecord, seatFolder } from "./seat-record.ts";
import { pointWorktreeAt } from "./worktree-repair.ts";

/**
 * Runs the project's setup in a seat's worktree if it is due, and gives its exit code. Meanwhile the worktree belongs
 * to a throwaway repository, so that what setup writes to git's config or hooks never reaches the owner's.
 */
export async function setUpSeat(
  project: Project,
  { seat, cwd, task }: SeatRecord,
  run: (script: string, timeoutMs: number) => Promise<number>,
): Promise<number> {
  const { setup } = project.config;
  const gitDir = checkoutAt(cwd)?.gitDir;
  if (!setup || !gitDir) return 0;
  // It lives and dies with the worktree that it describes.
  const stampFile = join(gitDir, "team-setup");
  const { setupStamp } = await import("../project/setup-stamp.ts");
  const stamp = (await setupStamp(project, cwd)) ?? JSON.stringify([task, setup.run]);
  if (readText(stampFile) === stamp) return 0;
  remove(stampFile);

  const throwaway = seatFolder(project, seat, "setup.git");
  await writePrivateGitDir(throwaway, project.commonDir, await git(cwd, ["rev-parse", "HEAD"]));
  for (const name of listFolder(gitDir)) {
    if (name === "index" || name.startsWith("sharedindex.")) copyIndex(join(gitDir, name), join(throwaway, name));
  }
  try {
    pointWorktreeAt(cwd, throwaway);
    const exitCode = await run(setup.run, setup.timeout);
    if (exitCode === 0) writeAtomic(stampFile, stamp);
    return exitCode;
  } finally {
    pointWorktreeAt(cwd, gitDir);
  }
}
