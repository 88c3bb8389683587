import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "#system/files.ts";
import { readObjects } from "#system/git-objects.ts";
import type { Problem } from "#system/problems.ts";
import { duplicateProblem, readLedger } from "../ledger/ledger.ts";
import { renumberedRecord } from "../ledger/renumbered.ts";
import { reviewFile } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { codeTrees } from "../review/code-tree.ts";
import { type Proof, readHistory, trace } from "./proof.ts";

export interface Audit {
  proved: Proof[];
  /** Done with no code, and so with no evidence. */
  closed: Task[];
  imported: Task[];
  problems: (Problem & { task?: string })[];
}

/** A formatter may realign a record, and git may change its line ends. */
function wording(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, "");
}

/** Checks every done task, or only the given ones, against git's history. It needs nothing but a clone. */
export async function auditLedger(project: Project, only?: Task[]): Promise<Audit> {
  const ledger = await readLedger(project);
  const history = await readHistory(project, ledger.tasks);
  const done = (only ?? ledger.tasks).filter(({ status }) => status === "done");
  const unreadable = [
    ...ledger.unreadable.flatMap(({ problems }) => problems),
    ...ledger.duplicates.map((twin) => duplicateProblem(ledger, twin)),
  ];
  const shallow = existsSync(join(project.commonDir, "shallow"));
  const problems: Audit["problems"] = only ? [] : unreadable;
  const reject = (
    id: string,
    why: string,
    cure = `Restore its record from git, or reopen it: team set ${id} --status todo`,
  ): void => {
    const fix = shallow ? "This clone is shallow. Get its history: git fetch --unshallow" : cure;
    problems.push({ code: "unproved", task: id, message: `${id} is marked done, but ${why}.`, fix });
  };

  const traced: (Proof & { text: string; task: Task })[] = [];
  for (const task of done.filter(({ doneBy }) => !doneBy)) {
    const text = readText(ledgerPath(project, reviewFile(task.id)));
    const found = await trace(task, text, history);
    if (typeof found === "string") reject(task.id, found);
    else traced.push({ ...found, text: text ?? "", task });
  }
  const [trees, landedRecords] = await Promise.all([
    codeTrees(
      project.root,
      traced.map(({ tested }) => tested),
    ),
    readObjects(
      project.root,
      traced.map(({ landedAs, commit }) => `${commit}:${reviewFile(landedAs)}`),
    ),
  ]);
  const proved = traced.flatMap(({ text, task, ...proof }, at) => {
    const { id, commit, tested, landedAs, record } = proof;
    const stored = landedRecords[at]?.content.toString() ?? "";
    const renamed = sameId(landedAs, task.id) ? stored : renumberedRecord(stored, task.id, task.file);
    const asLanded = record.landed === commit ? text : renamed;
    const isEdited = asLanded !== text && wording(asLanded) !== wording(text);
    if (trees[at] !== record.tree) {
      const again = `team revert ${id} && team review ${id} --branch ${record.commit.slice(0, 12)} && team merge ${id}`;
      const cure = isEdited ? undefined : `A rebase or an amend does that. Undo it, or land the task again: ${again}`;
      reject(id, `the tree that was tested is not the one that ${tested.slice(0, 12)} landed`, cure);
    } else if (isEdited) reject(id, "its record was edited after it landed");
    else return proof;
    return [];
  });
  const doneBy = (way: Task["doneBy"]): Task[] => done.filter((task) => task.doneBy === way);
  return { proved, closed: doneBy("close"), imported: doneBy("import"), problems };
}
