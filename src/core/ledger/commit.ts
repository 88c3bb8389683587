import { mkdirSync } from "node:fs";
import { basename } from "node:path";
import { remove } from "#system/files.ts";
import { git, gitOptional, resolveCommit, uncommittedPaths } from "#system/git.ts";
import { stageChanges } from "#system/git-objects.ts";
import { nonce } from "#system/ids.ts";
import { refuse } from "#system/problems.ts";
import { LEDGER_PATHS } from "../project/ledger-paths.ts";
import { baseRef, type Project, statePath } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { type BaseMove, moveBase } from "./base-move.ts";
import { acceptedMessage } from "./commit-message.ts";
import { writeLedger } from "./write.ts";

export async function baseTip(project: Project): Promise<string> {
  const { base } = project.config;
  const tip = await resolveCommit(project.root, baseRef(project));
  if (tip) return tip;
  if (await resolveCommit(project.root, "HEAD")) {
    refuse("no-base", `There is no branch ${base}.`, "Name the branch that work lands on: team config set base BRANCH");
  }
  return refuse(
    "no-commit",
    `${base} has no commit yet.`,
    'Make the first one: git add -A && git commit -m "First commit"',
  );
}

/** Runs work on an index of our own that starts out as `tree`. */
export async function withPrivateIndex<T>(
  project: Project,
  tree: string,
  work: (index: string) => Promise<T>,
): Promise<T> {
  const folder = statePath(project, "tmp", nonce());
  const index = `${folder}/index`;
  mkdirSync(folder, { recursive: true });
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

export async function stagePaths(project: Project, index: string, paths: string[]): Promise<void> {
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

/** Commits an index as the user, signed if their git config says so. No hook runs, so the tree stays the tested one. */
export async function commitIndex(project: Project, index: string, parent: string, message: string): Promise<string> {
  const [tree, signing] = await Promise.all([
    git(project.root, ["write-tree"], { index }),
    gitOptional(project.root, ["config", "--type=bool", "commit.gpgSign"]),
  ]);
  return git(project.root, ["commit-tree", ...(signing === "true" ? ["-S"] : []), "-p", parent, tree], {
    input: message,
  });
}

/** Commits the pending ledger changes, and nothing else that is staged. Gives null when there are none. */
export async function commitLedger(
  project: Project,
  title?: string,
): Promise<{ commit: string | null; files: string[] }> {
  authorize(project, "plan");
  return writeLedger(project, async (writer) => {
    await writer.flush();
    const from = await baseTip(project);
    const files = await pendingLedgerPaths(project);
    if (files.length === 0) return { commit: null, files };
    const titles = title ? [title] : ["Update the team ledger", "chore: update the team ledger"];
    const candidates = titles.map((candidate) => `${candidate}\n`);
    const message = await acceptedMessage(
      project,
      candidates,
      'Give a title that it accepts: team commit --message "…"',
    );
    const to = await withPrivateIndex(project, from, async (index) => {
      await stagePaths(project, index, files);
      return commitIndex(project, index, from, message);
    });
    await moveBase(writer, { from, to, reason: "team commit", patches: [], files: [] });
    return { commit: to, files };
  });
}
