import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isInside } from "#system/files.ts";
import { Refusal, refuse } from "#system/problems.ts";
import { shellQuote } from "#system/text.ts";
import { loadConfig } from "./config.ts";
import type { Config } from "./config-schema.ts";
import { CONFIG_FILE } from "./ledger-paths.ts";
import { loadPlaybooks, type PlaybookEntry } from "./playbooks.ts";
import { type Checkout, checkoutsOf, currentBranch, enclosingCheckouts } from "./repository.ts";
import { type Actor, actorFromEnvironment } from "./seats.ts";
import { claimStateFolder, findStateFolder, rememberClone, type StateFolder, teamHome } from "./state-folder.ts";

/** How the core tells a front end what is going on, without printing. */
export interface Observer {
  /** Something that the user should know, apart from the answer. */
  notice(text: string): void;
  /** Slow work begins, writing to `log` if it has one. The function returned marks its end. */
  step(label: string, log?: string): (outcome?: string) => void;
}

export const SILENT: Observer = { notice: () => {}, step: () => () => {} };

/** Everything that a core function needs to know about where it runs, and for whom. */
export interface Project extends Checkout {
  id: string;
  name: string;
  cwd: string;
  /** Where the ledger's files are read: `root`, unless no checkout has them. */
  ledgerRoot: string;
  stateDir: string;
  config: Config;
  playbooks: PlaybookEntry[];
  actor: Actor;
  observer: Observer;
}

export interface OpenOptions {
  cwd?: string;
  observer?: Observer;
  actor?: Actor;
  /** Goes on with the last config that could be read, so that a typo never stands in the way of `down`. */
  tolerateBadConfig?: boolean;
}

export function statePath(project: Pick<Project, "stateDir">, ...parts: string[]): string {
  return join(project.stateDir, ...parts);
}

export function lockPath(project: Pick<Project, "stateDir">, name: string): string {
  return statePath(project, "locks", name);
}

export function ledgerPath(project: Pick<Project, "ledgerRoot">, ...parts: string[]): string {
  return join(project.ledgerRoot, ...parts);
}

export function baseRef(project: Project): string {
  return `refs/heads/${project.config.base}`;
}

type LedgerHome = Checkout & Pick<Project, "ledgerRoot" | "config">;

function hasConfig({ root }: Checkout): boolean {
  return existsSync(join(root, CONFIG_FILE));
}

/** A seat's worktree has a config too, but that one is the worker's to change. */
export function ownersCheckouts(checkout: Checkout, state: StateFolder | undefined): Iterable<Checkout> {
  const home = join(teamHome(), "projects");
  return (function* () {
    for (const candidate of checkoutsOf(checkout, state?.clone.root)) {
      if (!isInside(home, candidate.root)) yield candidate;
    }
  })();
}

async function findLedger(
  checkout: Checkout,
  state: StateFolder,
  options: OpenOptions,
): Promise<LedgerHome | undefined> {
  let fallback: LedgerHome | Refusal | undefined;
  for (const candidate of ownersCheckouts(checkout, state)) {
    if (!hasConfig(candidate)) continue;
    const branch = await currentBranch(candidate);
    try {
      const config = await loadConfig(candidate.root, state.path, options.tolerateBadConfig);
      const home = { ...candidate, ledgerRoot: candidate.root, config };
      if (branch === config.base) {
        if (state.clone.root !== home.root || state.clone.base !== branch) {
          rememberClone(state, { ...state.clone, root: home.root, base: branch });
        }
        return home;
      }
      fallback ??= home;
    } catch (error) {
      if (!(error instanceof Refusal) || branch === state.clone.base) throw error;
      fallback ??= error;
    }
  }
  if (fallback instanceof Refusal) throw fallback;
  if (fallback || !state.clone.base) return fallback;

  const [owners = checkout] = ownersCheckouts(checkout, state);
  const { exportLedger } = await import("./ledger-export.ts");
  const ledgerRoot = await exportLedger(owners, state.path, state.clone.base);
  return ledgerRoot ? { ...owners, ledgerRoot, config: await loadConfig(ledgerRoot, state.path) } : undefined;
}

/** Finds the project from any folder of any of its worktrees. */
export async function openProject(options: OpenOptions = {}): Promise<Project> {
  const cwd = options.cwd ?? process.cwd();
  const checkouts = enclosingCheckouts(cwd);
  for (const checkout of checkouts) {
    let state = findStateFolder(checkout);
    if (!state && ![...ownersCheckouts(checkout, state)].some(hasConfig)) continue;
    state ??= await claimStateFolder(checkout);
    const home = await findLedger(checkout, state, options);
    if (!home) continue;
    const actor = options.actor ?? actorFromEnvironment(state.id, home.config, state.path);
    const observer = options.observer ?? SILENT;
    const playbooks = await loadPlaybooks(home.ledgerRoot, state.path);
    return { ...home, id: state.id, name: basename(home.root), cwd, stateDir: state.path, playbooks, actor, observer };
  }
  return refuse("no-project", `${checkouts[0].root} has no ${CONFIG_FILE}.`, "Set the project up: team init");
}

/** The same project with its config read again, for a process that runs long. */
export function reopenProject({ root, observer, actor }: Project): Promise<Project> {
  return openProject({ cwd: root, observer, actor });
}

export async function isBaseCheckedOut(project: Project): Promise<boolean> {
  return project.ledgerRoot === project.root && (await currentBranch(project)) === project.config.base;
}

export async function requireBaseCheckout(project: Project): Promise<void> {
  if (existsSync(join(project.gitDir, "info/sparse-checkout"))) {
    await (await import("./sparse-ledger.ts")).requireWholeLedger(project.root);
  }
  if (await isBaseCheckedOut(project)) return;
  const { base } = project.config;
  const branch = await currentBranch(project);
  const { resolveCommit } = await import("#system/git.ts");
  const renamed = branch && !(await resolveCommit(project.root, baseRef(project)));
  refuse(
    "base-not-checked-out",
    `The ledger is written where ${base} is checked out, and ${renamed ? "there is no such branch here" : "no checkout has it now"}.`,
    renamed
      ? `Check it out with git switch ${base}, or name the branch that work lands on: team config set base ${shellQuote(branch)}`
      : `In ${project.root}, finish any rebase or bisect, then run: git switch ${base}`,
  );
}
