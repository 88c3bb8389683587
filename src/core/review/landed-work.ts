import { git, resolveCommit } from "#system/git.ts";
import { findTask, readLedger } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { recordedReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { baseRef, type Project } from "../project/project.ts";

/** The reported commit of a task that has landed. */
export async function landedWork(project: Project, task: Task): Promise<string | undefined> {
  if (task.status !== "done") return undefined;
  const [pinned, record] = await Promise.all([
    resolveCommit(project.root, pinnedRef(task.id)),
    recordedReview(project, task.id),
  ]);
  // Only a landing writes `batch`, so a `done` that was typed in does not count.
  return record?.batch && record.commit === pinned ? pinned : undefined;
}

/**
 * The landed work that a branch may have been built on. It landed as a new commit, so git would take it for the
 * branch's own: an edit to it would be a conflict, and taking some of it out again would be silently undone.
 */
export async function landedWorkUnder(project: Project, task: Task, commit: string): Promise<string[]> {
  const pins = pinnedRef("");
  const log = ["log", "--no-show-signature", "--format=%D", "--decorate=full", `--decorate-refs=${pins}*`];
  const names = (await git(project.root, [...log, `${commit}^@`, `^${baseRef(project)}`, "--"])).split(/, |\n/);
  const ids = [...task.deps, ...names.flatMap((name) => name.slice(pins.length) || [])];
  if (ids.length === 0) return [];
  const ledger = await readLedger(project);
  const tasks = new Set(ids.flatMap((id) => findTask(ledger, id) ?? []));
  const commits = await Promise.all([...tasks].map((below) => landedWork(project, below)));
  return commits.filter((landed) => landed !== undefined);
}
