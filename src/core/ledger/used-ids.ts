import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, readText } from "#system/files.ts";
import { type Cached, readCache, stampOf, writeCache } from "#system/stat-cache.ts";
import { REPORTS_FOLDER, REVIEWS_FOLDER, TASKS_FOLDER, THREADS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { idLog, rememberIds } from "./id-log.ts";
import type { Ledger } from "./ledger.ts";
import { idKey } from "./task-id.ts";

/** Larger numbers cannot be counted on from exactly. */
const LARGEST_NUMBER = 1e15;

/** The id at the start of a brief's file name, for ids of the usual forms. */
export function leadingId(name: string): string[] {
  return /^([a-z]+-)?[a-z]*\d[\w.]*?(?=-|\.md$)/i.exec(name)?.slice(0, 1) ?? [];
}

/** Whether HEAD may have moved since its history was last searched: git adds to this log at each move. */
function headStamp({ gitDir }: Project): number | undefined {
  const stats = statSync(join(gitDir, "logs", "HEAD"), { throwIfNoEntry: false });
  return stats && stampOf(stats);
}

/** Logs the briefs of commits not searched before, such as those made in another clone. */
async function searchHistory(project: Project): Promise<void> {
  const markFile = statePath(project, "cache", "ids-searched.json");
  const [searchedAt, searchedTo] = (existsSync(idLog(project)) && readCache<Cached<string>>(markFile)) || [];
  const stamp = headStamp(project);
  if (stamp !== undefined && stamp === searchedAt) return;
  const { gitOptional, resolveCommit } = await import("#system/git.ts");
  const head = await resolveCommit(project.root, "HEAD");
  const range = ["--ignore-missing", head ?? "HEAD", ...(searchedTo ? [`^${searchedTo}`] : [])];
  const log = [
    "log",
    "--format=",
    "--name-only",
    "-z",
    "--no-renames",
    "--diff-filter=A",
    "--full-history",
    ...range,
    "--",
    TASKS_FOLDER,
  ];
  const added = ((await gitOptional(project.root, log)) ?? "").split("\0");
  const traces = searchedTo
    ? []
    : [REPORTS_FOLDER, REVIEWS_FOLDER, THREADS_FOLDER].flatMap((folder) => listFolder(ledgerPath(project, folder)));
  rememberIds(project, [
    ...new Set([
      ...added.flatMap((file) => leadingId(basename(file))),
      ...traces.map((name) => name.replace(/\.md$/, "")),
    ]),
  ]);
  if (head) writeCache(markFile, [stamp ?? 0, head]);
}

/**
 * The ids that no new task may take, beside those in the ledger, as `idKey` gives them: those of earlier tasks and
 * of unreadable files. Call it under the ledger's lock.
 */
export async function reservedIds(project: Project, ledger: Ledger): Promise<Set<string>> {
  await searchHistory(project);
  const broken = ledger.unreadable.flatMap((file) => [file.id ?? [], leadingId(file.name)].flat());
  return new Set((readText(idLog(project)) ?? "").split("\n").concat(broken.map(idKey)));
}

/** `latest`, where no id has been taken since that one was given out here, spares a search through all the others. */
export function nextId(ledger: Ledger, reserved: Set<string>, latest?: string): string {
  let next = 0;
  for (const ids of latest ? [[idKey(latest)]] : [ledger.byId.keys(), reserved]) {
    for (const id of ids) {
      const number = id[0] === "t" ? Number.parseInt(id.slice(1), 10) : 0;
      if (number > next && number < LARGEST_NUMBER) next = number;
    }
  }
  do next++;
  while (reserved.has(`t${next}`) || ledger.byId.has(`t${next}`));
  return `T${next}`;
}
