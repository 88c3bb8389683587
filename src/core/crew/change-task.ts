import { editTask, type TaskEdit } from "../ledger/edit-task.ts";
import type { Task } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";

/** As `editTask`. A task that is set aside also loses its agent, which would otherwise go on working and spending. */
export async function changeTask(
  project: Project,
  id: string,
  edit: TaskEdit,
  onUnchanged?: () => void,
): Promise<Task> {
  const task = await editTask(project, id, edit, onUnchanged);
  const status = edit.set?.status;
  if (status === "todo" || status === "blocked" || status === "dropped") {
    await (await import("./set-aside.ts")).setAside(project, task);
  }
  return task;
}
