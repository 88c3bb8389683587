import { type Project, statePath } from "../project/project.ts";

/** Exists only while a move of the base branch is unfinished. */
export function journalFile(project: Project): string {
  return statePath(project, "journal.json");
}

/** Names each task that is about to land, until its seat is freed and its branch removed. */
export function untidyFolder(project: Project): string {
  return statePath(project, "untidy");
}

/** Held for the whole of a merge. */
export const LANDING_LOCK = "landing";
