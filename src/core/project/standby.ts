import { readText } from "#system/files.ts";
import { type Project, statePath } from "./project.ts";

export function standbyFile(project: Project): string {
  return statePath(project, "pulse", "standby");
}

/** When standby began, or null while it is off. */
export function standbySince(project: Project): string | null {
  return readText(standbyFile(project))?.trim() ?? null;
}
