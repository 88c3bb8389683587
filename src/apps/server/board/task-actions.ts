import type { Placed } from "#core/crew/place-work.ts";
import { readBrief, readTaskText } from "#core/ledger/brief.ts";
import { editTask } from "#core/ledger/edit-task.ts";
import { readTask } from "#core/ledger/ledger.ts";
import type { Task } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import { joinFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import { refuse } from "#system/problems.ts";
import { checkSize } from "#system/text.ts";
import type { Actions } from "./contract.ts";

export function placedNews(placed: Placed): { news: string } {
  const { id } = placed.task;
  if (!("waiting" in placed)) return { news: `${id} is with ${placed.seat.name}.` };
  return { news: `${id} waits in the queue. ${placed.waiting[0]?.message ?? ""}` };
}

/** Only the brief's text has to be as it was: a dispatch that changed the status meanwhile is no conflict. */
export async function saveTask(project: Project, { id, set, brief }: Actions["edit"]["input"]): Promise<Task> {
  if (!brief) return editTask(project, id, { set });
  checkSize("brief", Buffer.byteLength(brief.now));
  const task = await readTask(project, id);
  const was = readTaskText(project, task);
  if (readBrief(project, task) !== brief.was) {
    const fix = "Your text is kept. Compare it with the newer brief, then save again.";
    refuse("changed-meanwhile", `The brief of ${task.id} has changed since you began to edit it.`, fix);
  }
  const parts = splitFrontMatter(was);
  const lineEnd = parts.opening.endsWith("\r\n") ? "\r\n" : "\n";
  const closing = parts.closing.endsWith("\n") ? parts.closing : parts.closing + lineEnd;
  const now = joinFrontMatter({ ...parts, closing, body: brief.now.replace(/\r?\n/g, lineEnd) });
  return editTask(project, id, { set, text: { was, now } });
}
