import { readText } from "#system/files.ts";
import { resolveCommit } from "#system/git.ts";
import { sha256 } from "#system/hash.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import { acceptanceScript } from "../ledger/acceptance.ts";
import { readBrief } from "../ledger/brief.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { latestReview, type Review } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import type { Gate } from "../project/config-schema.ts";
import { deliversReport, readAndClose, requirePlaybook } from "../project/playbooks.ts";
import { type Project, statePath } from "../project/project.ts";
import { type SplitScript, splitCommands } from "./acceptance-commands.ts";
import { consentToRun, guestWorkProblem, unaskedGuestWork } from "./guest-work.ts";
import { landedWorkUnder } from "./landed-work.ts";

/** A reported commit, with all that the ledger says about how to judge it. */
export interface Candidate {
  task: Task;
  commit: string;
  /** Reported commits of landed tasks, with which it may share history. */
  builtOn: string[];
  acceptance: SplitScript;
  /** Its playbook's, on top of the project's. */
  gates: Gate[];
  strong: boolean;
  /** Its brief came from outside and nobody here has said what done means. */
  unvetted: boolean;
  /** Changes whenever a verdict could. */
  rules: string;
  /** The latest review of this same commit. */
  previous?: Review;
}

/** A task from outside lands on the gates alone if its `remote` starts with a line of this file. */
export function autoLandMarker(project: Project): string {
  return statePath(project, "remote-auto-land");
}

function demandsOf(
  project: Project,
  task: Task,
): { script: string } & Pick<Candidate, "gates" | "strong" | "unvetted"> {
  const { gates, strong } = requirePlaybook(project, task);
  const script = acceptanceScript(readBrief(project, task));
  const trusted = (remote: string): boolean =>
    (readText(autoLandMarker(project))?.trim().split("\n") ?? []).some((source) => remote.startsWith(source));
  const unvetted = task.remote !== undefined && script === "" && !trusted(task.remote);
  return { script, gates, strong: strong || task.strong === true, unvetted };
}

export function rulesOf(project: Project, task: Task): string {
  const { setup, gates, protect, copy } = project.config;
  return sha256(JSON.stringify([setup, gates, protect, copy, task.scope, task.mayChange, demandsOf(project, task)]));
}

/** The caller has asked for this task by name. With `expected`, only that commit will do. Gives the commit. */
export async function askFor(project: Project, task: Task, expected?: string): Promise<string | undefined> {
  const commit = await resolveCommit(project.root, pinnedRef(task.id));
  if (!commit) return undefined;
  if (expected && (await resolveCommit(project.root, expected)) !== commit) {
    const message = `The reported commit of ${task.id} is ${commit.slice(0, 12)}, not ${expected}.`;
    refuse("other-commit", message, `Read that one: team show ${task.id} --diff`);
  }
  consentToRun(project, task, commit);
  return commit;
}

export async function candidateFor(project: Project, task: Task, pinned?: string): Promise<Candidate> {
  if (deliversReport(project, task)) {
    refuse("report-only", `${task.id} delivers a report, so it has no code to review or land.`, readAndClose(task.id));
  }
  const commit = pinned ?? (await resolveCommit(project.root, pinnedRef(task.id)));
  if (!commit) {
    refuse(
      "not-reported",
      `No commit has been reported for ${task.id}.`,
      `Name the work: team review ${task.id} --branch BRANCH`,
    );
  }
  const unasked = unaskedGuestWork(project, task, commit);
  refuseAny(unasked ? [guestWorkProblem(task, unasked)] : []);
  const { script, gates, strong, unvetted } = demandsOf(project, task);
  const latest = latestReview(project, task.id);
  const previous = latest?.commit === commit ? latest : undefined;
  const [builtOn, acceptance] = await Promise.all([landedWorkUnder(project, task, commit), splitCommands(script)]);
  return {
    task,
    commit,
    builtOn,
    acceptance,
    gates,
    // A hold from `review --strong` must not go away by leaving the flag out.
    strong: strong || previous?.holds.some(({ reason }) => reason === "no-flip") === true,
    unvetted,
    rules: rulesOf(project, task),
    previous,
  };
}
