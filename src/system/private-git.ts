import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listFolder, makeFolder, remove } from "./files.ts";
import { git } from "./git.ts";

/**
 * Makes `gitDir` a repository that reads the owner's objects, refs and settings but writes only to itself, with HEAD
 * at `commit`. Whatever runs there, husky's `prepare` for one, cannot change the owner's config, hooks or branches.
 */
export async function writePrivateGitDir(gitDir: string, commonDir: string, commit: string): Promise<void> {
  const format = "--format=%(objectname) %(refname)";
  const refs = await git(commonDir, ["--git-dir=.", "for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]);
  // Submodules' repositories stay, since cloning them again would be slow.
  for (const name of listFolder(gitDir)) if (name !== "modules") remove(join(gitDir, name));
  for (const folder of ["objects/info", "refs", "info", "hooks"]) makeFolder(join(gitDir, folder));
  const config = [
    `[include]\npath = ${JSON.stringify(join(commonDir, "config"))}`,
    `[core]\nbare = false\nsparseCheckout = false\nhooksPath = ${JSON.stringify(join(gitDir, "hooks"))}`,
    commit.length === 64 ? "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256" : "",
    `[lfs]\nstorage = ${JSON.stringify(join(commonDir, "lfs"))}\n`,
  ];
  writeFileSync(join(gitDir, "config"), config.join("\n"));
  writeFileSync(join(gitDir, "objects/info/alternates"), `${join(commonDir, "objects")}\n`);
  writeFileSync(join(gitDir, "packed-refs"), refs ? `${refs}\n` : "");
  writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);
  for (const name of ["shallow", "info/exclude"]) {
    ifPresent(() => copyFileSync(join(commonDir, name), join(gitDir, name)));
  }
}
