import { Refusal } from "#system/problems.ts";
import { rework } from "../crew/rework.ts";
import { readTask } from "../ledger/ledger.ts";
import type { Review } from "../ledger/reviews.ts";
import type { Project } from "../project/project.ts";

/** Returns each failure to the worker that made it, while it has rounds left. Gives the ids that went back. */
export async function sendBack(project: Project, reviews: Review[]): Promise<string[]> {
  const sent: string[] = [];
  for (const { task: id } of reviews.filter(({ verdict }) => verdict === "FAIL")) {
    const task = await readTask(project, id);
    if (task.status !== "review" || !task.agent) continue;
    try {
      await rework(project, { id, automatic: true });
      sent.push(id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      project.observer.notice(`${id} stays in review: ${error.message}`);
    }
  }
  return sent;
}
