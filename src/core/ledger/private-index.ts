import { basename } from "node:path";
import { makeFolder, remove } from "#system/files.ts";
import { git, gitOptional, uncommittedPaths } from "#system/git.ts";
import { stageChanges } from "#system/git-objects.ts";
import { nonce } from "#system/ids.ts";
import { LEDGER_PATHS } from "../project/ledger-paths.ts";
import { type Project, statePath } from "../project/project.ts";
import type { BaseMove } from "./base-move.ts";

/** Runs work on an index of our own that starts out as `tree`. */
export async function withPrivateIndex<T>(
  project: Project,
  tree: string,
  work: (index: string) => Promise<T>,
): Promise<T> {
  const folder = statePath(project, "tmp", nonce());
  const index = `${folder}/index`;
  makeFolder(folder);
  try {
    await git(project.root, ["read-tree", tree], {
      index,
      config: { "core.sparseCheckout": "false", "core.splitIndex": "false" },
    });
    return await work(index);
  } finally {
    remove(folder);
  }
}

/** Ledger files that differ from the base's tip, less the scraps that editors leave. */
export async function pendingLedgerPaths(project: Project): Promise<string[]> {
  const paths = await uncommittedPaths(project.root, LEDGER_PATHS);
  return [...new Set(paths)].filter((path) => !/^\.(?!git)|^#.*#$|~$/.test(basename(path)));
}

/** With no index of our own, it stages them in the checkout's. */
export async function stagePaths(project: Project, index: string | undefined, paths: string[]): Promise<void> {
  const input = paths.map((path) => `${path}\0`).join("");
  await git(project.root, ["update-index", "--add", "--remove", "-z", "--stdin"], { index, input });
}

export async function stageTexts({ root }: Project, index: string, files: BaseMove["files"]): Promise<void> {
  const changes = [];
  for (const { file, text } of files) {
    const id = await git(root, ["hash-object", "-w", "--stdin", `--path=${file}`], { input: text });
    changes.push({ path: file, after: { mode: "100644", id } });
  }
  await stageChanges(root, changes, { index });
}

/** Commits as the user, signed if their git config says so. No hook runs, so the tree stays the tested one. */
export async function commitTree({ root }: Project, tree: string, parents: string[], message: string): Promise<string> {
  const signing = (await gitOptional(root, ["config", "--type=bool", "commit.gpgSign"])) === "true" ? ["-S"] : [];
  return git(root, ["commit-tree", ...signing, ...parents.flatMap((parent) => ["-p", parent]), tree], {
    input: message,
  });
}

export async function commitIndex(project: Project, index: string, parent: string, message: string): Promise<string> {
  return commitTree(project, await git(project.root, ["write-tree"], { index }), [parent], message);
}
