import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import {
  ifPermitted,
  ifPresent,
  isInside,
  listFolder,
  makeFolder,
  readRecord,
  readText,
  remove,
  writeAtomic,
  writeJson,
} from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { isWriteDenied, refuse } from "#system/problems.ts";
import { type Checkout, linkedWorktrees } from "./repository.ts";

const STATE_FORMAT = 1;

/** Ties a state folder to its clone. */
export interface CloneRecord {
  format: number;
  commonDir: string;
  /** Where the ledger was last found, and on which branch. */
  root?: string;
  base?: string;
}

export interface StateFolder {
  id: string;
  path: string;
  clone: CloneRecord;
}

export function teamHome(): string {
  const { TEAM_HOME, XDG_STATE_HOME } = process.env;
  const home = resolve(TEAM_HOME || join(XDG_STATE_HOME || join(homedir(), ".local", "state"), "team"));
  return ifPresent(() => realpathSync.native(home)) ?? home;
}

function statePathOf(id: string): string {
  return join(teamHome(), "projects", id);
}

function readCloneId(commonDir: string): string | undefined {
  return /^[a-z0-9]+$/m.exec(readText(join(commonDir, "team-id")) ?? "")?.[0];
}

function readClone(id: string): CloneRecord | undefined {
  return readRecord<CloneRecord>(join(statePathOf(id), "clone.json"), "commonDir");
}

/** Every project of this user that is still where it was last seen. */
export function knownProjects(): { id: string; root: string; stateDir: string }[] {
  return listFolder(join(teamHome(), "projects")).flatMap((id) => {
    const clone = readClone(id);
    return clone?.root && readCloneId(clone.commonDir) === id
      ? [{ id, root: clone.root, stateDir: statePathOf(id) }]
      : [];
  });
}

/** The state folder of a clone that has one. Writes nothing. */
export function findStateFolder({ commonDir }: Checkout): StateFolder | undefined {
  const id = readCloneId(commonDir);
  const clone = id && readClone(id);
  if (!id || !clone || clone.commonDir !== commonDir) return undefined;
  if (clone.format > STATE_FORMAT) {
    refuse("newer-format", `${statePathOf(id)} was written by a newer team.`, "Upgrade team to open this project.");
  }
  return { id, path: statePathOf(id), clone };
}

export function rememberClone(state: StateFolder, clone: CloneRecord): void {
  ifPermitted(() => writeJson(join(state.path, "clone.json"), clone));
}

/** Gives a state folder to a clone that is new, was moved, or is a copy of another. */
export async function claimStateFolder(checkout: Checkout): Promise<StateFolder> {
  const { commonDir } = checkout;
  const { withLock } = await import("#system/lock.ts");
  try {
    return await withLock(join(commonDir, "team-lock"), () => findStateFolder(checkout) ?? claim(checkout));
  } catch (error) {
    if (!isWriteDenied(error)) throw error;
    // Reads need no state. Writes are denied here too, rather than made under a lock that nobody else sees.
    return { id: "", path: join(commonDir, "team-state"), clone: { format: STATE_FORMAT, commonDir } };
  }
}

async function claim(checkout: Checkout): Promise<StateFolder> {
  const { commonDir } = checkout;
  const idFile = join(commonDir, "team-id");
  let id = readCloneId(commonDir);
  const previous = id ? readClone(id) : undefined;
  if (id && previous && previous.commonDir !== commonDir) {
    const seats = linkedWorktrees(commonDir).filter(({ root }) => isInside(statePathOf(id as string), root));
    if (readCloneId(previous.commonDir) === id) {
      // The original is still there, and those worktrees are its own.
      for (const { gitDir } of seats) remove(gitDir);
      id = undefined;
    } else if (seats.length > 0) {
      const { tryGit } = await import("#system/git.ts");
      await tryGit(checkout.root, ["worktree", "repair", ...seats.map(({ root }) => root)]);
    }
  }
  if (!id) {
    id = nonce() + nonce();
    writeAtomic(idFile, `${id}\n`);
  }
  ifPermitted(() => makeFolder(statePathOf(id), 0o700));
  const state = { id, path: statePathOf(id), clone: { format: STATE_FORMAT, commonDir, base: previous?.base } };
  rememberClone(state, state.clone);
  return state;
}
