import { resolveCommit } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import { baseRef, type Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { moveBase } from "./base-move.ts";
import { acceptedMessage } from "./commit-message.ts";
import { commitIndex, pendingLedgerPaths, stagePaths, withPrivateIndex } from "./private-index.ts";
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
