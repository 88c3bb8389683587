import { type Problem, Refusal, refuseAny } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { unmetDependencies, walkDependencies } from "../ledger/dependencies.ts";
import { readLedger, requireTask } from "../ledger/ledger.ts";
import { mayLand } from "../ledger/reviews.ts";
import { byUrgency, type Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { deliversReport } from "../project/playbooks.ts";
import type { Project } from "../project/project.ts";
import { branchMoved, notInReview } from "../review/blockers.ts";
import { type Candidate, candidateFor } from "../review/candidate.ts";
import { landingMessage } from "./message.ts";
import { type MergeOutcome, skipOnRefusal } from "./outcome.ts";

export interface Queued extends Candidate {
  message: string;
}

async function queued(project: Project, task: Task): Promise<Queued> {
  if (task.status !== "review") throw new Refusal([notInReview(task)]);
  const candidate = await candidateFor(project, task);
  refuseAny(await branchMoved(project, candidate));
  return { ...candidate, message: await landingMessage(project, task) };
}

export function waitsFor(task: Task, ids: string[]): Problem {
  return {
    code: "unmet-dependency",
    message: `${task.id} depends on ${some(ids)}, which must land first.`,
    fix: `See where that stands: team show ${ids[0]}`,
  };
}

/** A hold stays until it is approved or its rules change. A failure is tried again only when asked for by name. */
function isSettled({ previous, rules }: Candidate, named: boolean): boolean {
  if (!previous || previous.rules !== rules || mayLand(previous)) return false;
  return previous.verdict === "HOLD" || (previous.verdict === "FAIL" && !named);
}

/** The tasks that can be tried, dependencies first. What becomes of the others goes into the outcome. */
export async function lineUp(project: Project, ids: string[] | undefined, outcome: MergeOutcome): Promise<Queued[]> {
  const ledger = await readLedger(project);
  const wanted = new Set(
    ids?.map((id) => requireTask(ledger, id)) ??
      ledger.tasks.filter((task) => task.status === "review" && !deliversReport(project, task)).sort(byUrgency),
  );
  const queue: Queued[] = [];
  for (const task of walkDependencies(ledger, [...wanted]).order.filter((entry) => wanted.has(entry))) {
    if (task.status === "done") {
      outcome.landed.push({ id: task.id });
      continue;
    }
    try {
      const entry = await queued(project, task);
      const unmet = unmetDependencies(ledger, task).filter((id) => !queue.some((ahead) => sameId(ahead.task.id, id)));
      if (unmet.length > 0) throw new Refusal([waitsFor(task, unmet)]);
      if (entry.previous && isSettled(entry, ids !== undefined)) outcome.rejected.push(entry.previous);
      else queue.push(entry);
    } catch (error) {
      skipOnRefusal(outcome, task.id, error);
    }
  }
  return queue;
}
