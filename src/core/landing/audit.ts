import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "#system/files.ts";
import { git, resolveCommit } from "#system/git.ts";
import { readObjects } from "#system/git-objects.ts";
import { sha256 } from "#system/hash.ts";
import type { Problem } from "#system/problems.ts";
import { duplicateProblem, readLedger } from "../ledger/ledger.ts";
import { renumberedRecord } from "../ledger/renumbered.ts";
import { parseReviewRecord } from "../ledger/review-record.ts";
import { mayLand, type ReviewHead, reviewFile, verdictLabel } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { idKey, sameId } from "../ledger/task-id.ts";
import { baseRef, ledgerPath, type Project } from "../project/project.ts";
import { codeTrees } from "../review/code-tree.ts";
import { commandList } from "../review/trial.ts";
import { type Landing, landingsIn } from "./trailers.ts";

export interface Proof {
  id: string;
  /** The commit that landed the task. */
  commit: string;
  /** The last commit of its batch, whose code tree was tested. */
  tested: string;
  record: ReviewHead;
}

export interface Audit {
  proved: Proof[];
  /** Done with no code, and so with no evidence. */
  closed: Task[];
  imported: Task[];
  problems: (Problem & { task?: string })[];
}

interface History {
  landings: Landing[];
  /** Each task's newest entry among the landings. */
  newest: Map<string, number>;
  holds: (commit: string) => Promise<boolean>;
}

async function readHistory(project: Project, tasks: Task[]): Promise<History> {
  const { root } = project;
  // In CI the commit under test is checked out by itself, and the ledger that we read is that commit's.
  const tip = await resolveCommit(root, project.ledgerRoot === root ? "HEAD" : baseRef(project));
  const landings = tip ? await landingsIn(root, tip, tasks) : [];
  let commits: Set<string> | undefined;
  return {
    landings,
    newest: new Map(landings.map(({ task }, at) => [idKey(task), at] as const).reverse()),
    holds: async (commit) => {
      commits ??= new Set(tip ? (await git(root, ["rev-list", tip])).split("\n") : []);
      return commits.has(commit);
    },
  };
}

/** What is wrong with a record in itself. */
function flawIn(task: Task, record: ReviewHead): string | undefined {
  if (!sameId(record.task, task.id)) return `its record is that of ${record.task}`;
  if (!mayLand(record)) return `its record says ${verdictLabel(record)}`;
  if (record.approval && record.approval.commit !== record.commit) return "its approval is for another commit";
  if (!record.commands.some(({ kind }) => kind !== "setup")) return "its record lists no gate and no acceptance";
  if (record.commands.some(({ exitCode }) => exitCode !== 0)) return "its record lists a command that failed";
  if (sha256(commandList(record.commands)) !== record.commandsHash)
    return "its record's commands do not match their hash";
  return undefined;
}

/** A proof whose tree and text are still to be checked, or why there is none. */
async function trace(
  task: Task,
  text: string | undefined,
  { landings, newest, holds }: History,
): Promise<Proof | string> {
  const record = parseReviewRecord(text ?? "");
  const at = newest.get(idKey(task.id));
  const landing = landings[at ?? -1];
  if (landing?.reverts) return `${landing.commit.slice(0, 12)} reverted it`;
  if (!landing && !record?.landed) return "no commit has landed it";
  if (!record) return text === undefined ? "it has no review record" : "its review record cannot be read";
  const flaw = flawIn(task, record);
  if (flaw) return flaw;
  if (!landing || at === undefined) {
    const commit = String(record.landed);
    return (await holds(commit))
      ? { id: task.id, commit, tested: commit, record }
      : "the forge's commit is not in this history";
  }
  const batch = [record.batch ?? []].flat().map(String);
  const later = batch.slice(batch.findIndex((id) => sameId(id, landing.landedAs)) + 1);
  const intact =
    batch.some((id) => sameId(id, landing.landedAs)) &&
    later.every((id, step) => sameId(landings[at - step - 1]?.landedAs ?? "", id));
  const tested = landings[at - later.length]?.commit;
  return intact && tested
    ? { id: task.id, commit: landing.commit, tested, record }
    : "its record names a batch that did not land";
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

  const traced: (Proof & { text: string; task: Task; landedAs: string })[] = [];
  for (const task of done.filter(({ doneBy }) => !doneBy)) {
    const text = readText(ledgerPath(project, reviewFile(task.id)));
    const found = await trace(task, text, history);
    if (typeof found === "string") reject(task.id, found);
    else {
      const landedAs = history.landings[history.newest.get(idKey(task.id)) ?? -1]?.landedAs ?? task.id;
      traced.push({ ...found, text: text ?? "", task, landedAs });
    }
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
  const proved = traced.flatMap(({ text, task, landedAs, ...proof }, at) => {
    const stored = landedRecords[at]?.content.toString() ?? "";
    const renamed = sameId(landedAs, task.id) ? stored : renumberedRecord(stored, task.id, task.file);
    const asLanded = proof.record.landed === proof.commit ? text : renamed;
    const { id, tested, record } = proof;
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
