import { resolveCommit, updateRefs } from "#system/git.ts";
import { changesBetween, reversed } from "#system/git-objects.ts";
import { timeId } from "#system/ids.ts";
import { refuse } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { roomToLand } from "../ledger/base-move.ts";
import { dependantsOf } from "../ledger/dependencies.ts";
import { type Ledger, readLedger, requireTask } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { forgetLatestReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { idKey, sameId } from "../ledger/task-id.ts";
import { writeLedger } from "../ledger/write.ts";
import { isLedgerPath } from "../project/ledger-paths.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { batchOn, tryTree } from "../review/batch.ts";
import { failureFinding } from "../review/findings.ts";
import { scratchCommit, treeWith } from "../review/scratch-commits.ts";
import { type Level, type Merged, type MergeRefusal, mergeOnto } from "../review/stack.ts";
import { land } from "./land.ts";
import { revertMessage } from "./message.ts";
import { checkRulesCurrent, landingTarget } from "./remote.ts";
import { landingsIn } from "./trailers.ts";
import { againIfOvertaken, inLandingQueue } from "./turns.ts";

export interface Reverted {
  task: Task;
  commit: string;
  /** Tasks that depend on it, whatever their status. */
  dependants: Task[];
}

/** Undefined for a commit that has no code. */
export async function undoLanding(
  project: Project,
  base: Level,
  landing: string,
): Promise<Merged | MergeRefusal | undefined> {
  const changes = (await changesBetween(project.root, `${landing}^`, landing)).filter(
    ({ path }) => !isLedgerPath(path),
  );
  if (changes.length === 0) return undefined;
  const undoing = await scratchCommit(project, await treeWith(project, landing, changes.map(reversed)), [landing]);
  return mergeOnto(project, base, { commit: undoing });
}

/** The base with the landing's code taken out again. */
async function withoutLanding(project: Project, base: Level, id: string, landing: string): Promise<Merged> {
  const merged = await undoLanding(project, base, landing);
  if (merged && !("reason" in merged)) return merged;
  if (!merged || merged.reason === "empty")
    refuse("empty", `The code of ${id} is gone already.`, `Reopen it: team set ${id} --status todo`);
  const since = await landingsIn(
    project.root,
    `${landing}..${base.commit}`,
    (await readLedger(project)).tasks,
    merged.files.slice(0, 100),
  );
  const later = [...new Set(since.map(({ task }) => task))];
  return refuse(
    "conflict",
    `Later commits build on ${id} in ${some(merged.files)}.`,
    `Revert ${some(later) || "those"} first, or make it a task: team task --title "Undo ${id}"`,
  );
}

/** The last step, once `commit` has reverted the task. */
async function setWorkAside(project: Project, ledger: Ledger, id: string, commit: string): Promise<Reverted> {
  forgetLatestReview(project, id);
  const pinned = await resolveCommit(project.root, pinnedRef(id));
  if (pinned) {
    const saved = `refs/team/saved/${idKey(id)}-reverted-${timeId()}`;
    await updateRefs(project.root, [`update ${saved} ${pinned}`, `delete ${pinnedRef(id)}`]);
  }
  return { task: requireTask(ledger, id), commit, dependants: dependantsOf(ledger, id) };
}

async function revertOnce(project: Project, id: string, title: string | undefined): Promise<Reverted> {
  const ledger = await readLedger(project);
  const task = requireTask(ledger, id);
  const target = await landingTarget(project);
  await checkRulesCurrent(project, target, [task]);
  const landing = (await landingsIn(project.root, target.onto, ledger.tasks)).find((entry) =>
    sameId(entry.task, task.id),
  );
  // A run that was cut short after its commit has left the work pinned.
  if (landing?.reverts && task.status === "todo" && (await resolveCommit(project.root, pinnedRef(task.id)))) {
    return setWorkAside(project, ledger, task.id, landing.commit);
  }
  if (!landing || landing.reverts) {
    const message = landing
      ? `${task.id} was reverted by ${landing.commit.slice(0, 12)}.`
      : `No commit has landed ${task.id}.`;
    refuse("not-landed", message, `See where it stands: team show ${task.id}`);
  }
  const batch = await batchOn(project, target.onto, "land");
  const merged = await withoutLanding(project, batch.base, task.id, landing.commit);
  const message = await revertMessage(project, task, landing.commit, title);
  const checkRoom = await roomToLand(project, target.from);
  await checkRoom(merged.commit);
  const { failure } = await tryTree(batch, merged.codeTree, { label: `${project.config.base} without ${task.id}` });
  if (failure) {
    const found = `Without ${task.id}, ${failureFinding(failure, task.id).summary}\n${failure.output}`.trimEnd();
    refuse(
      "gate",
      found,
      `Nothing was changed. First revert what needs ${task.id}, or mend what else fails. The full log is ${failure.log}`,
    );
  }
  return writeLedger(project, async (writer) => {
    const patch = { status: "todo" as const, finished: null, branch: null };
    const [commit = ""] = await land(
      writer,
      target,
      [{ id: task.id, changes: merged.changes, patch, message }],
      merged.codeTree,
    );
    return setWorkAside(project, writer.ledger, task.id, commit);
  });
}

/** Takes a landed task's code out again, through the same gates, and reopens the task. */
export async function revertTask(project: Project, id: string, title?: string): Promise<Reverted> {
  authorize(project, "land");
  await requireBaseCheckout(project);
  if (project.config.land === "pr") {
    refuse(
      "land-by-pr",
      "With land: pr, only the forge moves the base.",
      `Revert its pull request there, then: team set ${id} --status todo`,
    );
  }
  return inLandingQueue(project, () => againIfOvertaken(project, () => revertOnce(project, id, title)));
}
