import { constants, cpSync, lstatSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { remove } from "#system/files.ts";
import { checkoutGit, modifiedPaths, type ReviewCheckout, resetGitDir, untrackedPaths } from "./checkout.ts";
import { driftFrom, type FileStamps, stampFiles, walk } from "./file-stamps.ts";

export interface Snapshot {
  /** Puts the checkout back. False when that cannot be done, because something that setup installed was changed. */
  restore(): Promise<boolean>;
  discard(): void;
}

function topLevel(folder: string): string[] {
  return readdirSync(folder).filter((name) => name !== ".git");
}

function copyEntry(from: string, to: string): void {
  const stats = lstatSync(from);
  if (stats.isDirectory()) mkdirSync(to, { recursive: true, mode: stats.mode });
  else if (stats.isFile() || stats.isSymbolicLink()) {
    cpSync(from, to, { preserveTimestamps: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}

/** Remembers the checkout as the gates left it. Only their own output is copied: git and setup have the rest. */
export async function takeSnapshot(checkout: ReviewCheckout, commit: string, installed: FileStamps): Promise<Snapshot> {
  const { folder, books } = checkout;
  const backup = join(books, "snapshot");
  const saved = new Set<string>();
  remove(backup);
  walk(folder, [...(await untrackedPaths(checkout)), ...(await modifiedPaths(checkout))], (path) => {
    if (!installed.has(path)) {
      copyEntry(join(folder, path), join(backup, path));
      saved.add(path);
    }
    return true;
  });
  let stamps = stampFiles(folder, topLevel(folder));

  const restore = async (): Promise<boolean> => {
    const { added, damaged } = driftFrom(stamps, folder, topLevel(folder));
    if (damaged.some((path) => installed.has(path))) return false;
    for (const path of [...added, ...damaged]) remove(join(folder, path));
    const unsaved = damaged.filter((path) => !saved.has(path));
    if (unsaved.length > 0) {
      const tracked = new Set(await checkoutGit(checkout, ["ls-files", "-z"]));
      const input = unsaved.flatMap((path) => (tracked.has(path) ? `${path}\0` : [])).join("");
      await checkoutGit(checkout, ["checkout-index", "--force", "--index", "-z", "--stdin"], input);
    }
    for (const path of damaged) if (saved.has(path)) copyEntry(join(backup, path), join(folder, path));
    await resetGitDir(checkout, commit);
    if (damaged.length === 0) return true;
    stamps = stampFiles(folder, topLevel(folder));
    return damaged.every((path) => stamps.has(path));
  };
  return { restore, discard: () => remove(backup) };
}
