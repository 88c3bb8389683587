import { join } from "node:path";
import { isRunning, readRun, seatOfTask, withCrewLock } from "#core/crew/seat-record.ts";
import { rememberIds } from "#core/ledger/id-log.ts";
import { stagePaths } from "#core/ledger/private-index.ts";
import { writeLedger } from "#core/ledger/write.ts";
import { ledgerPath, type Project, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { readJson, readText, removeFile, writeJson } from "#system/files.ts";
import { resolveCommit } from "#system/git.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import { mergeUnderWay } from "./clashes.ts";
import { moveLocalState } from "./local-state.ts";
import { type Plan, planReconciling, unmergedPaths } from "./plan.ts";

export interface Reconciled extends Omit<Plan, "files"> {
  files: string[];
  /** Whether git still waits for the commit of a merge. */
  merging: boolean;
  /** The conflicts that are left to a person. */
  conflicts: string[];
}

/** A running agent knows its task by the old id, and would report the other one. */
function requireNoAgents(project: Project, { tasks }: Plan): void {
  refuseAny(
    tasks.flatMap(({ from, to, local }) => {
      const record = local && seatOfTask(project, from);
      if (!record || !isRunning(record, readRun(project, record))) return [];
      const fix = `Pause it, which loses nothing: team stop ${record.seat} && team reconcile && team resume ${record.seat}`;
      return {
        code: "already-running",
        message: `${record.seat} is working on ${from}, which is to become ${to}.`,
        fix,
      };
    }),
  );
}

/** A landing that is rebased is no longer the tree that was tested, and each commit brings its conflicts anew. */
function requireNoRebase({ gitDir }: Project): void {
  const onto = readText(join(gitDir, "rebase-merge/onto")) ?? readText(join(gitDir, "rebase-apply/onto"));
  if (!onto) return;
  refuse(
    "rebasing",
    "A rebase is under way, and two ledgers are joined by a merge.",
    `Merge instead: git rebase --abort && git merge --no-edit ${onto.slice(0, 12)}; team reconcile`,
  );
}

/** Mends the ledger where two clones' histories meet: during the merge, or at any time after it. */
export async function reconcile(project: Project): Promise<Reconciled> {
  authorize(project, "plan");
  requireNoRebase(project);
  const journal = statePath(project, "reconciling.json");
  return withCrewLock(project, () =>
    writeLedger(project, async (writer) => {
      const merge = await mergeUnderWay(project);
      const madeAt = `${await resolveCommit(project.root, "HEAD")} ${merge?.theirs}`;
      // The plan of a killed run holds only until its merge is committed or given up.
      const killed = readJson<{ madeAt: string; plan: Plan }>(journal);
      const plan = killed?.madeAt === madeAt ? killed.plan : await planReconciling(project, writer.ledger);
      requireNoAgents(project, plan);
      writeJson(journal, { madeAt, plan });
      rememberIds(
        project,
        plan.tasks.map(({ to }) => to),
      );
      for (const [file, text] of Object.entries(plan.files)) {
        if (text === null) removeFile(ledgerPath(project, file));
        else writer.write(file, text);
      }
      for (const task of plan.tasks) if (task.local) await moveLocalState(project, task);
      await writer.reload();
      await writer.flush();
      const files = Object.keys(plan.files).sort();
      const merging = merge !== undefined;
      if (merging) await stagePaths(project, undefined, files);
      removeFile(journal);
      return { ...plan, files, merging, conflicts: await unmergedPaths(project) };
    }),
  );
}
