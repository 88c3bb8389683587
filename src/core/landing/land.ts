import { type Change, stageChanges } from "#system/git-objects.ts";
import { shellQuote } from "#system/text.ts";
import { type BaseMove, moveBase } from "../ledger/base-move.ts";
import { boardText } from "../ledger/board-file.ts";
import type { Evidence } from "../ledger/board-view.ts";
import { readTaskText } from "../ledger/brief.ts";
import { ledgerOf, requireTask } from "../ledger/ledger.ts";
import { commitIndex, pendingLedgerPaths, stagePaths, stageTexts, withPrivateIndex } from "../ledger/private-index.ts";
import type { Review } from "../ledger/reviews.ts";
import { completeTask, type TaskPatch } from "../ledger/task.ts";
import { parseTask, patchTask } from "../ledger/task-file.ts";
import type { LedgerWriter } from "../ledger/write.ts";
import { BOARD_FILE } from "../project/ledger-paths.ts";
import { codeTree } from "../review/code-tree.ts";
import { recordWith } from "../review/record.ts";
import { checkIncomingLedger, push, type Target } from "./remote.ts";

/** One commit to make: a task's code, its new front matter and its evidence. */
export interface Step {
  id: string;
  changes: Change[];
  patch: TaskPatch;
  review?: Review;
  message: string;
}

/** Builds a commit per step and moves the base to the last, which must have the tested code tree. Gives the commits. */
export async function land(writer: LedgerWriter, target: Target, steps: Step[], tested: string): Promise<string[]> {
  const { project, ledger } = writer;
  await writer.flush();
  await checkIncomingLedger(project, target);
  const entries = steps.map((step) => {
    const task = requireTask(ledger, step.id);
    const brief = { file: task.file, text: patchTask(readTaskText(project, task), step.patch) };
    const records = step.review ? [recordWith(project, task, step.review)] : [];
    return { ...step, brief, records, after: completeTask(parseTask(brief.text, task.file), task.file) };
  });
  const tasks = ledger.tasks.map((task) => entries.find(({ after }) => after.file === task.file)?.after ?? task);
  const evidence: Evidence = new Map(steps.flatMap(({ id, review }) => (review ? [[id, review] as const] : [])));
  const board = { file: BOARD_FILE, text: await boardText(project, ledgerOf(tasks, ledger.unreadable), evidence) };

  const commits: string[] = [];
  await withPrivateIndex(project, target.onto, async (index) => {
    await stagePaths(project, index, await pendingLedgerPaths(project));
    for (const entry of entries) {
      await stageChanges(project.root, entry.changes, { index });
      await stageTexts(project, index, [entry.brief, ...entry.records, ...(entry === entries.at(-1) ? [board] : [])]);
      commits.push(await commitIndex(project, index, commits.at(-1) ?? target.onto, entry.message));
    }
  });
  const to = commits.at(-1) as string;
  if ((await codeTree(project.root, to)) !== tested)
    throw new Error("The landing's tree is not the one that was tested.");

  const move: BaseMove = {
    from: target.from,
    to,
    reason: `team: ${steps.map(({ id }) => id).join(" ")}`,
    patches: steps.map(({ id, patch }) => ({ id, patch })),
    files: entries.flatMap(({ records }) => records),
  };
  await moveBase(
    writer,
    move,
    project.config.land === "push" ? () => push(project, to, project.config.base) : undefined,
  );
  const moved = steps.flatMap(({ changes }) => changes).filter(({ after }) => after?.mode === "160000");
  if (moved.length > 0) {
    const paths = [...new Set(moved.map(({ path }) => shellQuote(path)))].join(" ");
    project.observer.notice(
      `Your checkout's submodules have not followed. Run: git submodule update --init -- ${paths}`,
    );
  }
  return commits;
}
