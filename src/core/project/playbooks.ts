import { statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "#system/files.ts";
import { type Problem, Refusal, refuse } from "#system/problems.ts";
import { packagePath } from "#system/self.ts";
import { isSettled, readCache, stampOf, writeCache } from "#system/stat-cache.ts";
import { didYouMean } from "#system/suggest.ts";
import { PLAYBOOKS_FOLDER } from "./ledger-paths.ts";
import type { PlaybookSettings } from "./playbook-file.ts";
import type { Project } from "./project.ts";

export interface Playbook extends PlaybookSettings {
  /** In lower case. */
  name: string;
  /** Relative to the checkout. Null for one that comes with team. */
  file: string | null;
}

export type PlaybookEntry = Playbook | (Pick<Playbook, "name" | "file"> & { problems: Problem[] });

type Follower = { playbook?: string | null };

/** The project's playbooks, then the shipped ones that it does not override. Cached, like the config. */
export async function loadPlaybooks(ledgerRoot: string, stateDir: string): Promise<PlaybookEntry[]> {
  const folder = join(ledgerRoot, PLAYBOOKS_FOLDER);
  const names = listFolder(folder).filter((name) => /\.md$/i.test(name) && !/^readme\.md$/i.test(name));
  const stats = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false }));
  const stamp = JSON.stringify([names, stats.map((stat) => stat && stampOf(stat))]);
  const cacheFile = join(stateDir, "cache", "playbooks.json");
  const cached = readCache<[string, PlaybookEntry[]]>(cacheFile);
  if (cached?.[0] === stamp) return cached[1];
  const settled = stats.every((stat) => stat && isSettled(stat));
  const playbooks = (await import("./playbook-file.ts")).readPlaybooks(ledgerRoot, names);
  // An install that lacks its templates may be mended at any moment.
  if (settled && playbooks.some(({ name }) => name === "default")) writeCache(cacheFile, [stamp, playbooks]);
  return playbooks;
}

function entryOf({ playbooks }: Project, { playbook }: Follower): PlaybookEntry | undefined {
  const wanted = playbook?.toLowerCase().replace(/\.md$/, "") || "default";
  return playbooks.find(({ name }) => name === wanted);
}

/** For showing and planning. Undefined where the task's playbook is missing or unreadable. */
export function findPlaybook(project: Project, task: Follower): Playbook | undefined {
  const entry = entryOf(project, task);
  return entry && "problems" in entry ? undefined : entry;
}

/** For acting. Nothing falls back on the default, which may ask for less. */
export function requirePlaybook(project: Project, task: Follower): Playbook {
  const entry = entryOf(project, task);
  if (entry && "problems" in entry) throw new Refusal(entry.problems);
  if (entry) return entry;
  if (!entryOf(project, {})) {
    const message = `The playbooks that come with team are missing from ${packagePath("templates", "playbooks")}.`;
    refuse("broken-install", message, "Install team again, then run: team doctor");
  }
  const hint = didYouMean(
    task.playbook ?? "",
    project.playbooks.map(({ name }) => name),
  );
  return refuse(
    "unknown-playbook",
    `There is no playbook ${task.playbook}.`,
    `${hint}Write it in ${PLAYBOOKS_FOLDER}, or see those that exist: team playbooks`,
  );
}

/** Such a task has no code to review. Its report is read, and then it is closed. */
export function deliversReport(project: Project, task: Follower): boolean {
  return findPlaybook(project, task)?.delivers === "report";
}

export function readAndClose(id: string): string {
  return `Read it with team show ${id}, then: team close ${id} --reason "…"`;
}
