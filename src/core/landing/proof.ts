import { git, resolveCommit } from "#system/git.ts";
import { sha256 } from "#system/hash.ts";
import { parseReviewRecord } from "../ledger/review-record.ts";
import { mayLand, type ReviewHead, verdictLabel } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { idKey, sameId } from "../ledger/task-id.ts";
import { baseRef, type Project } from "../project/project.ts";
import { commandList } from "../review/trial.ts";
import { type Landing, landingsIn } from "./trailers.ts";

export interface Proof {
  id: string;
  /** The commit that landed the task. */
  commit: string;
  /** The last commit of its batch, whose code tree was tested. */
  tested: string;
  /** The id that it had then. */
  landedAs: string;
  record: ReviewHead;
}

interface History {
  landings: Landing[];
  /** Each task's newest entry among the landings. */
  newest: Map<string, number>;
  holds: (commit: string) => Promise<boolean>;
}

export async function readHistory(project: Project, tasks: Task[]): Promise<History> {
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
export async function trace(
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
      ? { id: task.id, commit, tested: commit, landedAs: task.id, record }
      : "the forge's commit is not in this history";
  }
  const batch = [record.batch ?? []].flat().map(String);
  const later = batch.slice(batch.findIndex((id) => sameId(id, landing.landedAs)) + 1);
  const intact =
    batch.some((id) => sameId(id, landing.landedAs)) &&
    later.every((id, step) => sameId(landings[at - step - 1]?.landedAs ?? "", id));
  const tested = landings[at - later.length]?.commit;
  return intact && tested
    ? { id: task.id, commit: landing.commit, tested, landedAs: landing.landedAs, record }
    : "its record names a batch that did not land";
}
