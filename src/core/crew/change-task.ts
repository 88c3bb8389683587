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
  const status = edit.set?.status;
  const change = (): Promise<Task> => editTask(project, id, edit, onUnchanged);
  if (status !== "todo" && status !== "blocked" && status !== "dropped") return change();
  return (await import("./set-aside.ts")).setAside(project, id, change);
}
