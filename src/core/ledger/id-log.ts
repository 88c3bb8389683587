import { appendFileSync } from "node:fs";
import { type Project, statePath } from "../project/project.ts";
import { idKey } from "./task-id.ts";

/** Ids that must never be given out again, one a line. */
export function idLog(project: Project): string {
  return statePath(project, "used-ids");
}

export function rememberIds(project: Project, ids: string[]): void {
  appendFileSync(idLog(project), ids.map((id) => `${idKey(id)}\n`).join(""));
}
