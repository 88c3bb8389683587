import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPresent, isInside, readJson, readText, remove, removeFile, writeJson } from "#system/files.ts";
import { git, gitList, isAncestor, resolveCommit, tryGit, uncommittedPaths, updateRefs } from "#system/git.ts";
import { type Change, changesBetween, isCutShort, stageChanges } from "#system/git-objects.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import { shellQuote, some, withLf } from "#system/text.ts";
import { isLedgerPath } from "../project/ledger-paths.ts";
import { baseRef, type Project, requireBaseCheckout } from "../project/project.ts";
import { announceLanding } from "./announcements.ts";
import { journalFile } from "./journal.ts";
import { findTask } from "./ledger.ts";
import { withOwnersIndex } from "./owners-index.ts";
import type { TaskPatch } from "./task.ts";
import type { LedgerWriter } from "./write.ts";

/** One move of the base branch, and what the ledger's working files must say once it has happened. */
export interface BaseMove {
  from: string;
  to: string;
  reason: string;
  patches: { id: string; patch: TaskPatch }[];
  files: { file: string; text: string }[];
}

export const BASE_MOVED = "base-moved";

const DIFF = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=all"];

/** The new paths that something of the owner's stands in the way of, ignored files included. */
async function obstructed({ root }: Project, changes: Change[], index?: string): Promise<string[]> {
  const leaving = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  const found: string[] = [];
  for (const { path } of changes.filter(({ before }) => !before)) {
    let nearest = path;
    while (nearest !== "." && !ifPresent(() => lstatSync(join(root, nearest)))) nearest = dirname(nearest);
    if (nearest === "." || leaving.has(nearest)) continue;
    if (!lstatSync(join(root, nearest)).isDirectory()) found.push(path);
    else if (nearest === path) {
      const strays = await gitList(root, ["ls-files", "-z", "--others", "--", `:(literal)${path}`], { index });
      if (strays.length > 0) found.push(path);
    }
  }
  return found;
}

/** The changes whose file the owner has edited, staged or put something in the place of. */
async function touchedByOwner(project: Project, from: string, changes: Change[], index: string): Promise<Change[]> {
  const touched = await Promise.all([
    gitList(project.root, [...DIFF, "--cached", from, "--"], { index }),
    gitList(project.root, DIFF, { index }),
    obstructed(project, changes, index),
  ]);
  const paths = new Set(touched.flat());
  return changes.filter(({ path }) => paths.has(path));
}

/** Git would mix the new files with those of the submodule's checkout, or delete that with its uncommitted work. */
function refuseReplacedSubmodules({ root }: Project, changes: Change[]): void {
  const isReplaced = ({ path, before, after }: Change): boolean =>
    before?.mode === "160000" &&
    after?.mode !== "160000" &&
    existsSync(join(root, path, ".git")) &&
    changes.some((other) => other.after && isInside(path, other.path));
  refuseAny(
    changes.filter(isReplaced).map(({ path }) => ({
      code: "local-changes",
      message: `Landing would put plain files in the place of the submodule ${path}, which you have checked out.`,
      fix: `Empty it; git keeps its commits, and refuses if it has changes: git submodule deinit -- ${shellQuote(path)}`,
      file: path,
    })),
  );
}

function refuseOverwrites(touched: Change[]): void {
  refuseAny(
    touched
      .filter(({ path }) => !isLedgerPath(path))
      .map(({ path }) => ({
        code: "local-changes",
        message: `Landing would overwrite your uncommitted ${path}.`,
        fix: `Commit it, or put it aside: git stash push --all -- ${shellQuote(path)}`,
        file: path,
      })),
  );
}

/** Looks at the checkout once, and gives a check that refuses now what `moveBase` would refuse after the gates. */
export async function roomToLand(project: Project, from: string): Promise<(to: string) => Promise<void>> {
  const uncommitted = new Set(await uncommittedPaths(project.root));
  return async (to) => {
    const changes = await changesBetween(project.root, from, to);
    refuseReplacedSubmodules(project, changes);
    const inTheWay = new Set(await obstructed(project, changes));
    refuseOverwrites(
      changes.filter(
        ({ path, before, after }) =>
          (after ?? before)?.mode !== "160000" && (uncommitted.has(path) || inTheWay.has(path)),
      ),
    );
  };
}

/** Has the index say that these files are updated already, so that their working copies stay as they are. */
async function keepFiles({ root }: Project, kept: Change[], index: string): Promise<void> {
  await stageChanges(root, kept, { index });
  await tryGit(root, ["update-index", "-q", "--ignore-submodules", "--refresh"], { index });
}

async function updateFiles({ root }: Project, index: string, ...args: string[]): Promise<void> {
  await git(root, ["read-tree", "--no-recurse-submodules", "-m", "-u", ...args], { index, uninterruptible: true });
}

/** Only git's own dry run sees an edit to a file that it was told not to look at. */
async function rehearse(project: Project, index: string, { from, to }: BaseMove): Promise<void> {
  await updateFiles(project, index, "--dry-run", from, to).catch((error: unknown) => {
    const path = /Entry '(.*)' not uptodate/.exec(String(error))?.[1];
    if (!path) throw error;
    const unhide = ["skip-worktree", "assume-unchanged"].map(
      (bit) => `git update-index --no-${bit} ${shellQuote(path)}`,
    );
    const message = `Landing would overwrite your edit to ${path}, which git status does not show.`;
    refuse("local-changes", message, `Let git see it, so that you can put it aside: ${unhide.join("; ")}`);
  });
}

async function updateLedger(writer: LedgerWriter, move: BaseMove): Promise<void> {
  await writer.reload();
  for (const { file, text } of move.files) {
    // Git may have checked it out with other line ends, and would take ours for an edit.
    if (withLf(readText(join(writer.project.root, file)) ?? "") !== text) writer.write(file, text);
  }
  for (const { id, patch } of move.patches) if (findTask(writer.ledger, id)) writer.patch(id, patch);
  await writer.flush();
  for (const { id, patch } of move.patches) {
    const task = findTask(writer.ledger, id);
    if (task && patch.status === "done") await announceLanding(writer.project, task, move.to);
  }
}

/**
 * Moves the base branch and the owner's checkout together; the owner's other changes stay, staged or not.
 * `publish` runs once nothing here can refuse any more, and before the branch moves.
 */
export async function moveBase(writer: LedgerWriter, move: BaseMove, publish?: () => Promise<void>): Promise<void> {
  const { project } = writer;
  const { root, gitDir, config } = project;
  const changes = await changesBetween(root, move.from, move.to);
  writeJson(journalFile(project), move);
  try {
    await withOwnersIndex(project, async (index) => {
      await requireBaseCheckout(project);
      if (["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"].some((name) => existsSync(join(gitDir, name)))) {
        refuse("git-busy", `A merge is under way in ${root}.`, "Finish it, or run: git merge --abort");
      }
      if ((await resolveCommit(root, baseRef(project))) !== move.from) {
        refuse(BASE_MOVED, `${config.base} has moved meanwhile.`, "Run the same command again.");
      }
      refuseReplacedSubmodules(project, changes);
      const kept = await touchedByOwner(project, move.from, changes, index);
      refuseOverwrites(kept);
      await keepFiles(project, kept, index);
      await rehearse(project, index, move);
      await publish?.();
      await updateRefs(root, [`update ${baseRef(project)} ${move.to} ${move.from}`], move.reason);
      await updateFiles(project, index, move.from, move.to);
    });
  } catch (error) {
    if (!(await isAncestor(root, move.to, baseRef(project)))) remove(journalFile(project));
    throw error;
  }
  await updateLedger(writer, move);
  remove(journalFile(project));
}

/** Of the files that differ from what they were, removes those that git had begun to write. Gives the others. */
async function withoutHalfWritten(
  { root }: Project,
  from: string,
  touched: Change[],
  index: string,
): Promise<Change[]> {
  const staged = new Set(await gitList(root, [...DIFF, "--cached", from, "--"], { index }));
  const others: Change[] = [];
  for (const change of touched) {
    const file = join(root, change.path);
    if (!staged.has(change.path) && (await isCutShort(root, file, change))) removeFile(file);
    else others.push(change);
  }
  return others;
}

/** Completes a move that was killed after the branch had moved, and forgets one that was killed before. */
export async function finishBaseMove(writer: LedgerWriter): Promise<void> {
  const { project } = writer;
  const move = readJson<BaseMove>(journalFile(project));
  if (!move) return;
  const moved = await withOwnersIndex(project, async (index) => {
    const tip = await resolveCommit(project.root, baseRef(project));
    if (!tip || !(await isAncestor(project.root, move.to, tip))) return false;
    const changes = await changesBetween(project.root, move.from, tip);
    const touched = await touchedByOwner(project, move.from, changes, index);
    const kept = await withoutHalfWritten(project, move.from, touched, index);
    await keepFiles(project, kept, index);
    await updateFiles(project, index, move.from, tip);
    const unstaged = new Set(await gitList(project.root, DIFF, { index }));
    const edited = kept.map(({ path }) => path).filter((path) => unstaged.has(path) && !isLedgerPath(path));
    if (edited.length > 0) {
      project.observer.notice(
        `You edited ${some(edited)} during an interrupted landing. Your copies were kept: see git diff`,
      );
    }
    return true;
  });
  if (moved) await updateLedger(writer, move);
  remove(journalFile(project));
}
