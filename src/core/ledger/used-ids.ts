import { appendFileSync } from "node:fs";
import { basename } from "node:path";
import { listFolder, readText } from "#system/files.ts";
import { REPORTS_FOLDER, REVIEWS_FOLDER, TASKS_FOLDER, THREADS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import type { Ledger } from "./ledger.ts";
import { idKey } from "./task-id.ts";

function logFile(project: Project): string {
  return statePath(project, "used-ids");
}

/** The id at the start of a brief's file name, for ids of the usual forms. */
function leadingId(name: string): string[] {
  return /^([a-z]+-)?[a-z]*\d[\w.]*?(?=-|\.md$)/i.exec(name)?.slice(0, 1) ?? [];
}

/** What a new clone can still learn about tasks whose briefs are gone. */
async function idsInHistory(project: Project): Promise<string[]> {
  const { gitOptional } = await import("#system/git.ts");
  const log = ["log", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=D", "--", TASKS_FOLDER];
  const deleted = ((await gitOptional(project.root, log)) ?? "").split("\0");
  const traces = [REPORTS_FOLDER, REVIEWS_FOLDER, THREADS_FOLDER].flatMap((folder) =>
    listFolder(ledgerPath(project, folder)),
  );
  return [...deleted.flatMap((file) => leadingId(basename(file))), ...traces.map((name) => name.replace(/\.md$/, ""))];
}

export function rememberIds(project: Project, ids: string[]): void {
  appendFileSync(logFile(project), ids.map((id) => `${idKey(id)}\n`).join(""));
}

/** Every id that a task has or has had, as `idKey` gives it. Call it under the ledger's lock. */
export async function usedIds(project: Project, ledger: Ledger): Promise<Set<string>> {
  const log = readText(logFile(project));
  const used = new Set(log?.split("\n"));
  const seen = [...ledger.byId.keys(), ...(log === undefined ? (await idsInHistory(project)).map(idKey) : [])];
  const unlogged = seen.filter((id) => !used.has(id));
  if (log === undefined || unlogged.length > 0) rememberIds(project, unlogged);
  const broken = ledger.unreadable.flatMap((file) => [file.id ?? [], leadingId(file.name)].flat());
  for (const id of [...unlogged, ...broken]) used.add(idKey(id));
  return used;
}

export function nextId(used: Set<string>): string {
  let highest = 0;
  for (const id of used) highest = Math.max(highest, Number(/^t(\d{1,15})(?!\d)/.exec(id)?.[1] ?? 0));
  return `T${highest + 1}`;
}
