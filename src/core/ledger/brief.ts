import { readUserFile } from "#system/files.ts";
import { splitFrontMatter } from "#system/front-matter.ts";
import { inFile } from "#system/problems.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import type { Task } from "./task.ts";

/** The task's file, byte for byte. */
export function readTaskText(project: Project, task: Task): string {
  return inFile(task.file, () => readUserFile(ledgerPath(project, task.file), "brief"));
}

/** The Markdown below the front matter, with plain line ends. */
export function readBrief(project: Project, task: Task): string {
  return inFile(task.file, () => splitFrontMatter(readTaskText(project, task))).body.replaceAll("\r\n", "\n");
}
