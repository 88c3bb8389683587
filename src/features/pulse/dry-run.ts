import { unmetDependencies, walkDependencies } from "#core/ledger/dependencies.ts";
import { findTask } from "#core/ledger/ledger.ts";
import { byUrgency, type Task } from "#core/ledger/task.ts";
import type { Need } from "#core/overview/need.ts";
import type { Project } from "#core/project/project.ts";
import { drivenTasks } from "./leftovers.ts";
import { Lookout } from "./look.ts";
import { type Action, tasksOf } from "./plan/state.ts";
import { checkRunnable, forgiven } from "./run.ts";

export interface DryRun {
  /** What a run would do first. */
  actions: Action[];
  /** Tasks that are with a worker or in review, and call for nothing now. */
  underWay: string[];
  /** The tasks that would start later. Each wave depends only on those before it, and has the most urgent first. */
  waves: string[][];
  /** What it would leave to a person, and the other tasks that wait for that. */
  needs: Need[];
  stuck: string[];
}

export async function dryRun(project: Project, ids?: readonly string[]): Promise<DryRun> {
  await checkRunnable(project, ids);
  const { snapshot, status, state, plan } = await new Lookout({ mode: "run", ids }).look(project, [], (seen) => ({
    ...seen,
    run: { running: true, pid: process.pid },
    memory: forgiven(seen.memory),
  }));
  const { ledger } = snapshot;
  const acted = new Set(plan.actions.flatMap(tasksOf));
  const needs = status.needs.filter(({ task }) => !acted.has(task ?? ""));
  const personal = state.tasks.filter(({ agent, status }) => agent === "none" && status !== "review");
  const halted = new Set([...needs.map(({ task }) => task), ...personal.map(({ id }) => id)]);
  const tasks = drivenTasks(snapshot, ids);
  const driven = new Set(tasks);
  // A task that is missing here cannot be reached.
  const depths = new Map<Task | undefined, number>();
  for (const task of walkDependencies(ledger, tasks).order) {
    const ahead = unmetDependencies(ledger, task).map((id) => depths.get(findTask(ledger, id)) ?? Number.NaN);
    const depth = Math.max(-1, ...ahead) + 1;
    if (driven.has(task) && !halted.has(task.id) && !Number.isNaN(depth)) depths.set(task, depth);
  }
  const waves: string[][] = [];
  const later = tasks.filter((task) => depths.has(task) && !acted.has(task.id)).sort(byUrgency);
  for (const task of later.filter(({ status }) => status === "todo")) {
    const depth = depths.get(task) as number;
    waves[depth] = [...(waves[depth] ?? []), task.id];
  }
  const unexplained = (task: Task): boolean => !acted.has(task.id) && !needs.some((need) => need.task === task.id);
  return {
    actions: plan.actions,
    underWay: later.filter(({ status }) => status !== "todo").map(({ id }) => id),
    waves: waves.filter(Boolean),
    needs,
    stuck: tasks.filter((task) => !depths.has(task) && unexplained(task)).map(({ id }) => id),
  };
}
