import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { hasStrayCommits } from "#core/crew/leftovers.ts";
import { hasLiveAgent, readSeat, runFile, seatFolder, usedSeats } from "#core/crew/seat-record.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { checkoutAt } from "#core/project/repository.ts";
import { readBytes, remove } from "#system/files.ts";
import { git, gitList, uncommittedPaths } from "#system/git.ts";
import { processesIn } from "#system/processes.ts";
import { some } from "#system/text.ts";
import { isOlder, pathsIn, type Spare, type Sweep } from "./spare.ts";

/** Ignored folders that tools fill, and that setup makes again. */
const REBUILT = /(^|\/)(node_modules|\.?venv|__pycache__|\.(pytest|mypy|ruff)_cache)\/$/;

/** A seat's latest launch holds its prompt and how it ended, so only those before it are spare. */
export function spareLaunches({ project, cutoff }: Sweep): Spare[] {
  return usedSeats(project).flatMap((seat) => {
    const latest = readSeat(project, seat)?.launch ?? "";
    const folders = pathsIn(seatFolder(project, seat, "launches"));
    return folders
      .filter((folder) => basename(folder) < latest && isOlder(folder, cutoff))
      .map((folder) => ({
        kind: "launch" as const,
        name: folder,
        remove: () => [runFile(project, { seat, launch: basename(folder) }), folder].forEach(remove),
      }));
  });
}

/** As the config's `copy` leaves it: the owner's checkout has the same bytes. */
function isCopy({ root }: Project, worktree: string, path: string): boolean {
  const [ours, theirs] = [worktree, root].map((folder) => {
    const file = join(folder, path);
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readBytes(file) : undefined;
  });
  return ours !== undefined && theirs?.equals(ours) === true;
}

async function whyKept(project: Project, root: string): Promise<string | undefined> {
  const record = readSeat(project, basename(root));
  const checkout = checkoutAt(root);
  if (record?.purpose === "work" && !record.released) return `it still has ${record.task}`;
  if ((record && hasLiveAgent(project, record)) || processesIn(root).length > 0) return "it is in use";
  if (checkout?.commonDir !== project.commonDir) return "git no longer knows it, so its files may be unsaved";
  if (existsSync(join(checkout.gitDir, "locked"))) return "it is locked";
  if (existsSync(join(root, ".gitmodules"))) return "its submodules may hold commits of their own";
  const uncommitted = await uncommittedPaths(root);
  if (uncommitted.length > 0) return `it has uncommitted files: ${some(uncommitted, 3)}`;
  if (await hasStrayCommits(project, checkout)) return "it has commits that are on no branch of a task";
  const listed = await gitList(root, ["status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=normal"]);
  const ignored = listed
    .map((entry) => entry.slice(3))
    .filter((path) => !REBUILT.test(path) && !isCopy(project, root, path));
  return ignored.length > 0 ? `it has ignored files: ${some(ignored, 3)}` : undefined;
}

/** The worktrees of seats that the config no longer has. The others are kept warm. */
export function spareWorktrees({ project }: Sweep): Promise<Spare[]> {
  const retired = pathsIn(statePath(project, "worktrees")).filter(
    (root) => !Object.hasOwn(project.config.agents, basename(root)),
  );
  return Promise.all(
    retired.map(async (name): Promise<Spare> => {
      const kept = await whyKept(project, name);
      if (kept) return { kind: "worktree", name, kept };
      return { kind: "worktree", name, remove: () => git(project.root, ["worktree", "remove", name]) };
    }),
  );
}
