import { readUserFile } from "#system/files.ts";
import { inFile, type Problem, problemsOf } from "#system/problems.ts";
import { TASKS_FOLDER } from "../project/ledger-paths.ts";
import type { WrittenFields } from "./task.ts";

export interface Unreadable {
  /** The id that the file seems to hold, which stays taken. */
  id?: string;
  problems: Problem[];
}

/** What one file in the tasks folder turned out to be. */
export type TaskEntry = WrittenFields | Unreadable;

export function isUnreadable(entry: TaskEntry): entry is Unreadable {
  return "problems" in entry;
}

export function isTaskFileName(name: string): boolean {
  return /^[^.].*\.md$/is.test(name) && name !== "README.md";
}

export function taskFile(name: string): string {
  return `${TASKS_FOLDER}/${name}`;
}

/** Never throws: one bad file must not hide the others. */
export async function readTaskEntry(folder: string, name: string): Promise<TaskEntry> {
  const { parseTask } = await import("./task-file.ts");
  const file = taskFile(name);
  let text = "";
  try {
    text = inFile(file, () => readUserFile(`${folder}/${name}`, "brief"));
    return parseTask(text, file);
  } catch (error) {
    return { id: /^[ \t]*id[ \t]*:[ \t]*["']?([\w.-]+)/im.exec(text)?.[1], problems: problemsOf(error) };
  }
}
