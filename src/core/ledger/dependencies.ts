import type { Problem } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { duplicateProblem, findTask, findUnreadable, type Ledger } from "./ledger.ts";
import { isOpen, type Task } from "./task.ts";
import { sameId } from "./task-id.ts";

/** Only `done` satisfies a dependency. */
export function unmetDependencies(ledger: Ledger, task: Task): string[] {
  return task.deps.filter((id) => findTask(ledger, id)?.status !== "done");
}

export function dependantsOf(ledger: Ledger, id: string): Task[] {
  return ledger.tasks.filter((task) => task.deps.some((dependency) => sameId(dependency, id)));
}

export interface DependencyWalk {
  /** Each task comes after those that it depends on, cycles apart. */
  order: Task[];
  cycles: Task[][];
}

/** Follows dependencies from the given tasks. It keeps its own stack, since a chain can be thousands long. */
export function walkDependencies(ledger: Ledger, starts: Task[]): DependencyWalk {
  const walk: DependencyWalk = { order: [], cycles: [] };
  const finished = new Map<Task, boolean>();
  const path: Task[] = [];
  const nextDependency: number[] = [];
  const enter = (task: Task): void => {
    finished.set(task, false);
    path.push(task);
    nextDependency.push(0);
  };
  for (const start of starts) {
    if (!finished.has(start)) enter(start);
    for (let task = path.at(-1); task; task = path.at(-1)) {
      const id = task.deps[(nextDependency[path.length - 1] as number)++];
      const dependency = id === undefined ? undefined : findTask(ledger, id);
      if (id === undefined) {
        finished.set(task, true);
        walk.order.push(task);
        path.pop();
        nextDependency.pop();
      } else if (dependency && !finished.has(dependency)) {
        enter(dependency);
      } else if (dependency && !finished.get(dependency)) {
        walk.cycles.push(path.slice(path.indexOf(dependency)));
      }
    }
  }
  return walk;
}

export function cycleProblem(cycle: Task[]): Problem {
  const ids = cycle.map((task) => task.id);
  const chain = ids.length > 12 ? some(ids) : [...ids, ids[0]].join(" → ");
  return {
    code: "dependency-cycle",
    message: `These tasks wait for each other: ${chain}.`,
    fix: `Remove one of the links: team set ${ids.at(-1)} --remove-dep ${ids[0]}`,
    file: cycle.at(-1)?.file,
  };
}

export function unknownDependencyProblems(ledger: Ledger, task: Task): Problem[] {
  return task.deps
    .filter((id) => !findTask(ledger, id) && !findUnreadable(ledger, id))
    .map((id) => ({
      code: "unknown-dependency",
      message: `${task.id} depends on ${id}, and there is no such task.`,
      fix: `Create ${id}, or run: team set ${task.id} --remove-dep ${id}`,
      file: task.file,
    }));
}

/** Unreadable files, duplicate ids, unknown dependencies and cycles. */
export function ledgerProblems(ledger: Ledger): Problem[] {
  const dependent = ledger.tasks.filter((task) => task.deps.length > 0 && isOpen(task));
  return [
    ...ledger.unreadable.flatMap((file) => file.problems),
    ...ledger.duplicates.map((twin) => duplicateProblem(ledger, twin)),
    ...dependent.flatMap((task) => unknownDependencyProblems(ledger, task)),
    ...walkDependencies(ledger, dependent).cycles.map(cycleProblem),
  ];
}
