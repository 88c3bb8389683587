import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { listFolder, makeFolder, remove } from "#system/files.ts";
import { git, gitList, resolveCommit } from "#system/git.ts";
import { nonce } from "#system/ids.ts";
import { CONFIG_FILE, LEDGER_PATHS } from "./ledger-paths.ts";
import type { Checkout } from "./repository.ts";

/** A copy of the base branch's ledger to read from while no checkout has one. */
export async function exportLedger({ root }: Checkout, stateDir: string, base: string): Promise<string | undefined> {
  const commit = await resolveCommit(root, `refs/heads/${base}`);
  if (!commit) return undefined;
  const exports = join(stateDir, "cache", "ledger");
  const folder = join(exports, commit);
  if (!existsSync(folder)) {
    for (const old of listFolder(exports)) if (old !== commit) remove(join(exports, old));
    const draft = join(exports, `.${nonce()}`);
    const index = `${draft}.index`;
    makeFolder(draft);
    const entries = await gitList(root, ["ls-tree", "-r", "-z", commit, "--", ...LEDGER_PATHS]);
    await git(root, ["update-index", "-z", "--index-info"], {
      index,
      input: entries.map((entry) => `${entry}\0`).join(""),
    });
    await git(root, ["checkout-index", "--all", `--prefix=${draft}/`], { index });
    remove(index);
    if (existsSync(folder)) remove(draft);
    else renameSync(draft, folder);
  }
  return existsSync(join(folder, CONFIG_FILE)) ? folder : undefined;
}
