import { basename, join } from "node:path";
import { exec } from "#system/exec.ts";
import { isInside, remove } from "#system/files.ts";
import { Refusal } from "#system/problems.ts";
import { readCache, writeCache } from "#system/stat-cache.ts";
import { checkOutSubmodules } from "#system/submodules.ts";
import type { CommandResult } from "../../ledger/reviews.ts";
import { copyLocalFiles, localFiles } from "../../project/local-files.ts";
import { setupStamp } from "../../project/setup-stamp.ts";
import type { CommandRunner } from "../command-runner.ts";
import type { TrialPlan } from "../trial.ts";
import {
  checkoutGit,
  forgetStaleFiles,
  type ReviewCheckout,
  resetGitDir,
  resetTrackedFiles,
  untrackedPaths,
} from "./checkout.ts";
import { driftFrom, type FileStamps, walk } from "./file-stamps.ts";

/** What setup left, file by file, so that a later candidate gets exactly that and nothing an earlier one added. */
interface KeptSetup {
  stamp: string;
  result: CommandResult;
  roots: string[];
  files: [string, number][];
}

const TOOL_CACHE = /^(\.(cache|vite|vite-temp|vitest|turbo|nx|eslintcache|parcel-cache|\w+_cache)|.*\.tsbuildinfo)$/;

function keptFile({ books }: ReviewCheckout): string {
  return join(books, "setup.json");
}

function isIntact({ folder }: ReviewCheckout, kept: KeptSetup, untracked: string[]): boolean {
  if (!kept.roots.every((root) => untracked.includes(root))) return false;
  const { added, damaged } = driftFrom(new Map(kept.files), folder, kept.roots);
  for (const path of added) remove(join(folder, path));
  return damaged.length === 0;
}

async function keepSetup(checkout: ReviewCheckout, stamp: string, result: CommandResult): Promise<FileStamps> {
  const { project, folder } = checkout;
  const copied = localFiles(project);
  const isCopied = (path: string): boolean => copied.some((copy) => isInside(copy, path) || isInside(path, copy));
  // Only ignored paths may be kept, so a setup that makes others has to run every time.
  const visible = await checkoutGit(checkout, ["ls-files", "-z", "--others", "--exclude-standard"]);
  if (!visible.every(isCopied)) return new Map();
  const made = (await untrackedPaths(checkout)).filter((path) => !isCopied(path));
  const isCache = (path: string): boolean =>
    TOOL_CACHE.test(basename(path)) || (made.includes(path) && path.endsWith("__pycache__"));
  const files: FileStamps = new Map();
  walk(folder, made, (path, fileStamp) => !isCache(path) && Boolean(files.set(path, fileStamp)));
  writeCache(keptFile(checkout), { stamp, result, roots: made.filter((path) => files.has(path)), files: [...files] });
  return files;
}

export interface Prepared {
  setup?: CommandResult;
  /** The files that setup made, where they are kept. */
  installed: FileStamps;
}

async function clean(
  checkout: ReviewCheckout,
  commit: string,
  keep: boolean,
): Promise<{ stamp?: string; kept?: KeptSetup }> {
  const { project, folder } = checkout;
  await forgetStaleFiles(checkout, commit, !keep);
  await resetTrackedFiles(checkout, commit);
  const [untracked] = await Promise.all([untrackedPaths(checkout), resetGitDir(checkout, commit)]);
  const stamp = keep ? await setupStamp(project, folder) : undefined;
  const earlier = stamp ? readCache<KeptSetup>(keptFile(checkout)) : undefined;
  const kept = earlier && earlier.stamp === stamp && isIntact(checkout, earlier, untracked) ? earlier : undefined;
  if (!kept) remove(keptFile(checkout));
  for (const path of untracked) if (!kept?.roots.includes(path)) remove(join(folder, path));
  return { stamp, kept };
}

/** Brings a checkout to the commit with nothing else in it but what setup makes. `keep` allows an earlier setup to count. */
export async function prepare(
  checkout: ReviewCheckout,
  commit: string,
  { runner, setup: wanted, keep }: { runner: CommandRunner; setup: TrialPlan["setup"]; keep: boolean },
): Promise<Prepared> {
  const { project, folder, books } = checkout;
  const { stamp, kept } = await clean(checkout, commit, keep).catch(async () => {
    // An earlier gate may have left anything, such as read-only folders, or a kill a broken index.
    await exec("chmod", ["-R", "u+rwX", folder]);
    for (const path of [folder, books]) remove(path);
    return clean(checkout, commit, keep);
  });
  try {
    await checkOutSubmodules(folder, project.commonDir, true);
  } catch (error) {
    // Such as a submodule's commit that was never pushed, which is one task's fault and must not stop the others.
    if (!(error instanceof Refusal) || error.problems[0]?.code !== "git") throw error;
    return { setup: runner.failedSetup("git submodule update", error.problems[0].message), installed: new Map() };
  }
  copyLocalFiles(project, folder);
  if (kept) return { setup: kept.result, installed: new Map(kept.files) };
  const setup = wanted && (await runner.command("setup", wanted));
  if (setup?.exitCode !== 0) return { setup, installed: new Map() };
  // The gates are to judge the tree, not what an install script made of it.
  await resetTrackedFiles(checkout, commit);
  return { setup, installed: stamp ? await keepSetup(checkout, stamp, setup) : new Map() };
}
