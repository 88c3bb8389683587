import { type Problem, refuseAny } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import { requirePlaybook } from "../project/playbooks.ts";
import type { Project } from "../project/project.ts";
import { requireSeat } from "../project/seats.ts";
import { cycleProblem, unknownDependencyProblems, walkDependencies } from "./dependencies.ts";
import { findTask, type Ledger } from "./ledger.ts";
import type { Task, TaskPatch } from "./task.ts";
import { ID_RULE, idKey, isTaskId } from "./task-id.ts";

const LONGEST_TITLE = 500;

function statusProblems(old: Task | undefined, task: Task): Problem[] {
  if (task.status === "done" && old?.status !== "done") {
    const fix = `Land it with team merge ${task.id}, or, if it needs no code: team close ${task.id} --reason "…"`;
    return [{ code: "done-needs-proof", message: `${task.id} cannot be made done by hand.`, fix }];
  }
  return [];
}

/** Spells names as the ledger and the roster do. */
export function tidyPatch(project: Project, ledger: Ledger, patch: TaskPatch): TaskPatch {
  const tidy = { ...patch };
  if (typeof patch.title === "string") tidy.title = oneLine(patch.title);
  if (patch.reason) tidy.reason = oneLine(patch.reason);
  if (patch.agent) tidy.agent = requireSeat(project, patch.agent);
  if (patch.deps) tidy.deps = [...new Set(patch.deps.map((id) => findTask(ledger, id)?.id ?? id))];
  return tidy;
}

/** Refuses what a person or an agent may not make of a task. A dependency may name a task that comes later. */
export function checkTaskChange(project: Project, ledger: Ledger, old: Task | undefined, task: Task): void {
  if (task.playbook !== old?.playbook) requirePlaybook(project, task);
  const problems = statusProblems(old, task);
  if (task.title !== old?.title && task.title.length > LONGEST_TITLE) {
    const message = `The title is over ${LONGEST_TITLE} characters.`;
    problems.push({ code: "too-large", message, fix: "Shorten it, and put the rest in the brief." });
  }
  const added = task.deps.filter((id) => !old?.deps.includes(id));
  for (const id of added.filter((dependency) => !isTaskId(dependency))) {
    problems.push({ code: "invalid-id", message: `The dependency ${id} is not a valid id.`, fix: ID_RULE });
  }
  if (added.length > 0) {
    const changed = { ...ledger, byId: new Map(ledger.byId).set(idKey(task.id), task) };
    const cycles = walkDependencies(changed, [task]).cycles.filter((cycle) => cycle.includes(task));
    problems.push(
      ...cycles.map((cycle) => ({ ...cycleProblem(cycle), fix: "Leave that dependency out.", file: undefined })),
    );
  }
  refuseAny(problems);
  for (const { message } of unknownDependencyProblems(ledger, { ...task, deps: added })) {
    project.observer.notice(`${message} It waits until there is.`);
  }
}
