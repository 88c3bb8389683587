import { type Project, statePath } from "../project/project.ts";

/** Exists only while a move of the base branch is unfinished. */
export function journalFile(project: Project): string {
  return statePath(project, "journal.json");
}
