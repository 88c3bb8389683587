import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { ifPresent, isInside, readRecord, realPlace, remove, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import { refuse } from "#system/problems.ts";
import { endTree, type ProcessTree } from "#system/process-tree.ts";
import { type Project, statePath } from "../../project/project.ts";
import { takeTurn } from "../../project/take-turns.ts";
import { OUR_MARK, type ReviewCheckout } from "./checkout.ts";

/** The folder that `--dir` names, if a checkout may go there. */
export function checkChosenFolder(project: Project, typed: string): string {
  const folder = realPlace(resolve(project.cwd, typed));
  if (isInside(project.root, folder) || isInside(project.stateDir, folder)) {
    const message = `${folder} is inside the project, where a gate could find files that the branch does not have.`;
    refuse("nested-checkout", message, "Give --dir a folder outside it.");
  }
  const occupied = existsSync(folder) && ifPresent(() => readdirSync(folder))?.length !== 0;
  if (occupied && !existsSync(join(folder, OUR_MARK))) {
    refuse("not-our-folder", `${folder} holds files that team did not put there.`, "Give --dir a new or empty folder.");
  }
  return folder;
}

/** Where `down`, and the slot's next user, find what a killed process left running. */
function runningFile(project: Project, slot: number): string {
  return statePath(project, "processes", `gate-${slot}.json`);
}

/** The names of the locks that gates run under. */
export function gateSlots({ config }: Project): string[] {
  return Array.from({ length: config.limits.gates }, (_, slot) => `gate-${slot}`);
}

export interface Slot {
  checkout: ReviewCheckout;
  noteRunning: (tree: ProcessTree) => void;
}

/** Waits for one of the `limits.gates` slots that all processes share, and lends its checkout or the chosen one. */
export function withCheckout<T>(
  project: Project,
  chosen: string | undefined,
  work: (slot: Slot) => Promise<T>,
): Promise<T> {
  return takeTurn(project, gateSlots(project), "another review to finish", async (slot) => {
    const running = runningFile(project, slot);
    const leftover = readRecord<ProcessTree>(running, "mark");
    if (leftover) await endTree(leftover, 0);
    const name = chosen ? sha256(chosen).slice(0, 12) : String(slot);
    const books = statePath(project, "checkouts", name);
    const checkout = { project, books, folder: chosen ?? join(books, "work", project.name) };
    const run = (): Promise<T> =>
      work({ checkout, noteRunning: (tree) => writeJson(running, tree, { durable: false }) });
    try {
      if (!chosen) return await run();
      writeJson(join(chosen, OUR_MARK), "");
      return await takeTurn(project, [`checkout-${name}`], chosen, run);
    } finally {
      remove(running);
    }
  });
}
