import { readJson, writeJson } from "#system/files.ts";
import type { Problem } from "#system/problems.ts";
import { timestamp } from "#system/text.ts";
import { readWork } from "../crew/work-record.ts";
import { readReport } from "../ledger/reports.ts";
import type { Task } from "../ledger/task.ts";
import { idKey } from "../ledger/task-id.ts";
import { readGuest } from "../project/guests.ts";
import { type Project, statePath } from "../project/project.ts";
import { may } from "../project/rights.ts";
import { AUTOMATION } from "../project/seats.ts";

// Gates run a commit's code on this machine. A guest's commit therefore waits until the PM or the owner asks for it.

export interface GuestWork {
  seat: string;
  commit: string;
}

function consentFile(project: Project, id: string): string {
  return statePath(project, "consents", `${idKey(id)}.json`);
}

/** A seat that nobody knows is not trusted, so removing a guest, or the state folder, lets nothing through. */
function isTrusted(project: Project, task: Task, seat: string): boolean {
  const known = ["owner", "pm", AUTOMATION.name, ...Object.keys(project.config.agents)];
  return readGuest(project, seat)?.trusted ?? (known.includes(seat) || readWork(project, task.id).seat === seat);
}

/** The task's commit, if it may not be run here yet. Without `pinned`, that is the commit of its latest report. */
export function unaskedGuestWork(project: Project, task: Task, pinned?: string): GuestWork | undefined {
  const report = readReport(project, task.id);
  const commit = pinned ?? report?.commit;
  if (!commit) return undefined;
  const authors = [report?.seat, report?.commit === commit ? undefined : task.agent];
  const seat = authors.find((author) => author && !isTrusted(project, task, author));
  if (!seat || readJson<GuestWork>(consentFile(project, task.id))?.commit === commit) return undefined;
  return { seat, commit };
}

export function guestWorkProblem({ id }: Task, { seat, commit }: GuestWork): Problem {
  const short = commit.slice(0, 12);
  return {
    code: "guest-work",
    message: `${id} comes from the guest ${seat}, and a review runs its code here, so it waits for the PM or the owner.`,
    fix: `Read it with team show ${id} --diff, then ask for it: team review ${id} --commit ${short}`,
  };
}

/** Records that the caller has named this commit, if theirs is the word that it waits for. */
export function consentToRun(project: Project, task: Task, commit: string): void {
  const { name } = project.actor;
  if (name === AUTOMATION.name || !may(project, "trust") || !unaskedGuestWork(project, task, commit)) return;
  writeJson(consentFile(project, task.id), { commit, by: name, time: timestamp() });
}
