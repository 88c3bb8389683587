import { announce } from "../project/events.ts";
import type { Project } from "../project/project.ts";
import { readReport } from "./reports.ts";
import type { Review } from "./reviews.ts";
import type { Task } from "./task.ts";

/** Reaching the same verdict on the same report again is no event. Its approval is one. */
export function announceVerdict(project: Project, task: Task, review: Review): Promise<void> {
  return announce(project, "verdict", () => {
    const { verdict, reason, approval, commit } = review;
    const parts = [
      "verdict",
      task.id,
      readReport(project, task.id)?.id ?? commit,
      verdict,
      reason,
      approval && "approved",
    ];
    return { id: parts.filter(Boolean).join("-"), task, review };
  });
}

/** `commit` is where the base moved to, which the tasks of one batch share. */
export function announceLanding(project: Project, task: Task, commit: string): Promise<void> {
  const { base } = project.config;
  return announce(project, "landing", () => ({ id: `landing-${task.id}-${commit.slice(0, 12)}`, task, base, commit }));
}
