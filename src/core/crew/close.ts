import { git, resolveCommit } from "#system/git.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { checkSize, count, oneLine, timestamp } from "#system/text.ts";
import { requireTask } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import type { Task } from "../ledger/task.ts";
import { writeLedger } from "../ledger/write.ts";
import { deliversReport } from "../project/playbooks.ts";
import { baseRef, type Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { startQueued } from "./place-work.ts";
import { releaseSeat, retireBranch } from "./release.ts";

/** Gives the tip of the task's branch, once it is known that the base lacks nothing of the task's. */
async function requireNoCommits(project: Project, task: Task): Promise<string | undefined> {
  const { id, branch } = task;
  const tip = branch ? await resolveCommit(project.root, `refs/heads/${branch}`) : undefined;
  const work = tip ?? (await resolveCommit(project.root, pinnedRef(id)));
  const commits = work ? Number(await git(project.root, ["rev-list", "--count", `${baseRef(project)}..${work}`])) : 0;
  if (commits === 0) return tip;
  const asCode = deliversReport(project, task) ? `team set ${id} --playbook default and ` : "";
  return refuse(
    "has-commits",
    `${id} has ${count(commits, "commit")}${tip ? ` on ${branch}` : ""}, and close is for work with no code.`,
    `Land the work with ${asCode}team merge ${id}, or give it up: team set ${id} --status dropped`,
  );
}

/** Makes a task done with no landing. The board and the audit show it as such. */
export async function closeTask(project: Project, id: string, why: string): Promise<{ task: Task; changed: boolean }> {
  authorize(project, "plan");
  checkSize("message", Buffer.byteLength(why));
  const reason = oneLine(why);
  if (!reason) refuse(USAGE, "The reason is empty.", `Give one: team close ${id} --reason "…"`);
  const { task, changed, tip } = await writeLedger(project, async (writer) => {
    const old = requireTask(writer.ledger, id);
    if (old.status === "done" && old.doneBy !== "close") return { task: old, changed: false };
    const tip = await requireNoCommits(project, old);
    if (old.status === "done") return { task: old, changed: false, tip };
    return {
      task: writer.patch(id, { status: "done", doneBy: "close", reason, finished: timestamp() }),
      changed: true,
      tip,
    };
  });
  await releaseSeat(project, task.id);
  if (tip) await retireBranch(project, task, tip);
  await startQueued(project);
  return { task, changed };
}
