import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, gitOptional, resolveCommit } from "./git.ts";

/** Those of the checkout's own `.gitmodules`, or of the one in `tree`. */
export async function declaredSubmodules(checkout: string, tree?: string): Promise<{ name: string; path: string }[]> {
  const source = tree ? ["--blob", `${tree}:.gitmodules`] : ["--file", ".gitmodules"];
  const args = ["config", "-z", ...source, "--get-regexp", String.raw`^submodule\..*\.path$`];
  return ((await gitOptional(checkout, args)) ?? "").split("\0").flatMap((entry) => {
    const [, name, path] = /^submodule\.(.*)\.path\n(.*)$/s.exec(entry) ?? [];
    return name && path ? [{ name, path }] : [];
  });
}

/**
 * Checks out every submodule at its recorded commit, without writing to the shared git config. It clones from the
 * owner's copy where that has the commit, which needs no network. `discard` also drops edits and stray files in them.
 */
export async function checkOutSubmodules(checkout: string, commonDir: string, discard = false): Promise<void> {
  if (!existsSync(join(checkout, ".gitmodules"))) return;
  for (const { name, path } of await declaredSubmodules(checkout)) {
    const commit = await gitOptional(checkout, ["rev-parse", "--quiet", "--verify", `HEAD:${path}`]);
    if (!commit) continue;
    const ownersCopy = join(commonDir, "modules", name);
    const config: Record<string, string> = { [`submodule.${name}.active`]: "true" };
    if (existsSync(ownersCopy) && (await resolveCommit(ownersCopy, commit))) {
      Object.assign(config, { [`submodule.${name}.url`]: ownersCopy, "protocol.file.allow": "always" });
    }
    await git(checkout, ["submodule", "update", "--checkout", ...(discard ? ["--force"] : []), "--", path], { config });
    if (discard && existsSync(join(checkout, path, ".git"))) await git(join(checkout, path), ["clean", "-ffdxq"]);
    await checkOutSubmodules(join(checkout, path), ownersCopy, discard);
  }
}
