import { readRecord, writeJson } from "#system/files.ts";
import type { Usage } from "../harness/harness.ts";
import type { Review } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { idKey } from "../ledger/task-id.ts";
import { type Project, statePath } from "../project/project.ts";
import { type SeatRecord, seatFolder } from "./seat-record.ts";

/** What a task keeps from one attempt to the next. Written under the crew lock. */
export interface WorkRecord {
  /** The seat of this machine that it was last started on. */
  seat?: string;
  harness?: string;
  model?: string;
  /** The base's tip when the latest attempt began. */
  base?: string;
  /** The reports whose return used a round. */
  rounds: string[];
  /** Why it was last sent back, in Markdown. */
  feedback?: string;
  /** The ref that holds uncommitted files which its worktree had to give up. */
  saved?: string;
  /** What this task asks of whichever seat takes it. It holds no secret. */
  agent?: { harness?: string; model?: string; env?: Record<string, string> };
}

/** Written by the runner. */
export interface Conversation {
  seat: string;
  harness: string;
  session?: string;
}

export function workFolder(project: Project, id: string, ...parts: string[]): string {
  return statePath(project, "work", idKey(id), ...parts);
}

export function readWork(project: Project, id: string): WorkRecord {
  return readRecord<WorkRecord>(workFolder(project, id, "work.json"), "rounds") ?? { rounds: [] };
}

export function updateWork(project: Project, id: string, change: Partial<WorkRecord>): void {
  writeJson(workFolder(project, id, "work.json"), { ...readWork(project, id), ...change });
}

/** Whether a start is the task's first, or one from scratch. A task can be blocked before anyone has begun it. */
export function isFresh(project: Project, { id, status, branch }: Task): boolean {
  return status === "todo" || (!branch && !readWork(project, id).feedback);
}

/** Whether there is any work to send back. A guest's has no branch here until it is reported. */
export function wasBegun(project: Project, { id, status, branch }: Task): boolean {
  return status !== "todo" && (status !== "blocked" || branch !== null || readWork(project, id).base !== undefined);
}

/** The command that gets a blocked task going. */
export function unblocking(project: Project, task: Task): string {
  return wasBegun(project, task) ? `team rework ${task.id} "…"` : `team set ${task.id} --status todo`;
}

/** The brief as it was at the latest launch. */
export function briefCopy(project: Project, id: string): string {
  return workFolder(project, id, "brief.md");
}

/** An error says nothing about the work, and a conflict with what landed during the attempt is no fault of it. */
export function usesRound(work: WorkRecord, review: Review | undefined): boolean {
  return review?.verdict !== "ERROR" && !(review?.reason === "conflict" && review.base !== work.base);
}

/** Whether a failed task may go back without a person asking for it. */
export function hasRoundLeft(limit: number, work: WorkRecord, review: Review | undefined): boolean {
  return !usesRound(work, review) || work.rounds.length < limit;
}

type Owner = Pick<SeatRecord, "seat" | "task">;

function ownersFile(project: Project, { seat, task }: Owner, name: string): string {
  return task ? workFolder(project, task, name) : seatFolder(project, seat, name);
}

export function conversationFile(project: Project, owner: Owner): string {
  return ownersFile(project, owner, "conversation.json");
}

/** An agent CLI files a conversation under its folder, so only the same seat can go on with one. */
export function resumableSession(project: Project, owner: Owner, harness: string): string | undefined {
  const conversation = readRecord<Conversation>(conversationFile(project, owner), "harness");
  return conversation?.seat === owner.seat && conversation.harness === harness ? conversation.session : undefined;
}

export function recordUsage(project: Project, owner: Owner, session: string, usage: Usage): void {
  const file = ownersFile(project, owner, "usage.json");
  writeJson(file, { ...readRecord<Record<string, Usage>>(file), [session]: usage });
}

/** The sum of all of a task's conversations, its reviewers' too. Undefined where no CLI reported any. */
export function taskUsage(project: Project, id: string): Usage | undefined {
  return sumUsage(Object.values(readRecord<Record<string, Usage>>(workFolder(project, id, "usage.json")) ?? {}));
}

export function sumUsage(usages: Usage[]): Usage | undefined {
  if (usages.length === 0) return undefined;
  return usages.reduce((sum, usage) => ({
    inputTokens: sum.inputTokens + usage.inputTokens,
    outputTokens: sum.outputTokens + usage.outputTokens,
    cost: usage.cost === undefined ? sum.cost : (sum.cost ?? 0) + usage.cost,
  }));
}
