import { existsSync, lstatSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { type Checkout, linkedWorktrees } from "#core/project/repository.ts";
import { isInside, listFolder, readText } from "#system/files.ts";
import { uncommittedPaths } from "#system/git.ts";
import { count, shellQuote } from "#system/text.ts";
import type { OldConfig } from "./old-config.ts";
import type { OldLedger } from "./old-ledger.ts";
import type { Unmapped } from "./old-project.ts";

const TAKEN =
  /^(tasks|reports|reviews|threads|inbox|imported|task-labels\.tsv|(BOARD|PROTOCOL|DECISIONS|ROADMAP)\.md)$/;

function otherPages({ root, folder }: OldLedger): Unmapped[] {
  const names = listFolder(join(root, folder)).filter((name) => !TAKEN.test(name));
  return names.sort().map((name) => ({
    file: join(folder, name),
    message: `It stays, and team does not read it.${name === "OWNERSHIP.md" ? " A task's `scope` limits its files." : ""}`,
  }));
}

function inboxes(old: OldLedger): Unmapped[] {
  return old.list("inbox").pages.flatMap((file) => {
    const lines = readText(join(old.root, file))?.match(/^.*\d{4}-\d\d-\d\dT/gm)?.length;
    return lines ? [{ file, message: `${count(lines, "message")} to ${basename(file, ".md")}, not sent again.` }] : [];
  });
}

async function worktrees({ root, commonDir }: Checkout, config: OldConfig): Promise<Unmapped[]> {
  const folder = resolve(root, config.folder("WORKTREES_DIR", ".worktrees"));
  const found = linkedWorktrees(commonDir).filter((each) => isInside(folder, each.root) && existsSync(each.root));
  return Promise.all(
    found.map(async (worktree) => {
      const file = relative(root, worktree.root);
      const dirty = (await uncommittedPaths(worktree.root)).length;
      const warning = dirty > 0 ? `It has ${count(dirty, "uncommitted file")}, which no task got. ` : "";
      const advice = `No seat can have its branch until you run: git worktree remove ${shellQuote(file)}`;
      return { file, message: warning + advice };
    }),
  );
}

function oldSkills(root: string): Unmapped[] {
  const paths = ["teamsmith", "teamsmith-init", "pi-team"].map((name) => `.pi/skills/${name}`);
  return paths
    .filter((file) => lstatSync(join(root, file), { throwIfNoEntry: false }))
    .map((file) => ({ file, message: `This old skill would teach Pi the old commands. Remove it: rm -r ${file}` }));
}

/** What stays where it is, and is of no use to team. */
export async function leftBehind(checkout: Checkout, old: OldLedger, config: OldConfig): Promise<Unmapped[]> {
  return [...(await worktrees(checkout, config)), ...oldSkills(old.root), ...inboxes(old), ...otherPages(old)];
}
