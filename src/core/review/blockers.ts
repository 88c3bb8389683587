import { resolveCommit } from "#system/git.ts";
import type { Problem } from "#system/problems.ts";
import type { Task } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";
import type { Candidate } from "./candidate.ts";

// What stands in the way of reviewing, approving and landing alike.

export function notInReview({ id, status }: Task): Problem {
  const fixes: Partial<Record<Task["status"], string>> = {
    todo: `Start it with team dispatch ${id}, or name finished work: team review ${id} --branch BRANCH`,
    wip: `Wait for its report: team wait ${id}`,
    done: `Run its commands again: team audit --replay ${id}`,
  };
  const fix = fixes[status] ?? `Put it back in review: team set ${id} --status review`;
  return { code: "not-in-review", message: `${id} is ${status}, not in review.`, fix };
}

/** Commits after the reported one would be left behind by a landing. */
export async function branchMoved({ root }: Project, { task, commit }: Candidate): Promise<Problem[]> {
  const tip = task.branch && (await resolveCommit(root, `refs/heads/${task.branch}`));
  if (!tip || tip === commit) return [];
  return [
    {
      code: "branch-moved",
      message: `${task.branch} has moved since ${task.id} was reported at ${commit.slice(0, 12)}.`,
      fix: `Review its new tip: team review ${task.id} --branch ${task.branch}`,
    },
  ];
}
