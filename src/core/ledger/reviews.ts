import { existsSync } from "node:fs";
import { readRecord, readText, remove, writeJson } from "#system/files.ts";
import { cachedByStat } from "#system/stat-cache.ts";
import { REVIEWS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { idKey } from "./task-id.ts";

export const REASONS = {
  FAIL: ["gate", "acceptance", "timeout", "conflict", "empty", "setup", "ledger-edited"],
  HOLD: ["tests-changed", "out-of-scope", "flaky", "no-flip", "remote"],
  ERROR: ["no-gates", "base-red", "could-not-run"],
} as const;

export type Verdict = "PASS" | keyof typeof REASONS;
export type Reason = (typeof REASONS)[keyof typeof REASONS][number];
export type HoldReason = (typeof REASONS.HOLD)[number];

export interface CommandResult {
  kind: "setup" | "gate" | "acceptance";
  run: string;
  exitCode: number;
  ms: number;
  /** Set only when we ended it. */
  timedOut?: boolean;
  /** How many runs it took, when more than one. */
  tries?: number;
}

export interface Hold {
  reason: HoldReason;
  /** One line. */
  summary: string;
  /** Markdown that shows what there is to judge. */
  detail: string;
}

export interface Approval {
  by: string;
  reason: string;
  commit: string;
  time: string;
}

/** What a review record says in its front matter. */
export interface ReviewHead {
  task: string;
  verdict: Verdict;
  reason: Reason | null;
  /** One line. */
  summary: string;
  time: string;
  /** The task's pinned commit. */
  commit: string;
  base: string;
  /** The tested tree without the ledger paths. Null when the commit could not be merged. */
  tree: string | null;
  commandsHash: string;
  commands: CommandResult[];
  diffstat: { files: number; added: number; removed: number };
  /** Protected files that the task changed within its `may-change`. */
  changedTests?: string[];
  approval?: Approval;
  /** The tasks that landed in the same move of the base, in order. */
  batch?: string[];
  /** With `land: pr`, the pull request's address. */
  pullRequest?: string;
  /** The commit that the forge made of it. */
  landed?: string;
}

export interface Review extends ReviewHead {
  holds: Hold[];
  /** What the worker needs in order to fix a FAIL, or a person an ERROR: Markdown, already redacted. */
  failure?: string;
  /** Files that conflict with the base. */
  conflicts?: string[];
  /** The full output of the last command that ran, in the state folder. */
  log?: string;
  /** The changed files with their line counts, as git prints them. */
  files: string;
  /** A hash of the commands and of every rule in the brief and the config that the verdict rests on. */
  rules: string;
}

export function reviewFile(id: string): string {
  return `${REVIEWS_FOLDER}/${id}.md`;
}

export function verdictLabel({ verdict, reason }: Pick<ReviewHead, "verdict" | "reason">): string {
  return reason ? `${verdict} ${reason}` : verdict;
}

export function mayLand({ verdict, approval }: Pick<ReviewHead, "verdict" | "approval">): boolean {
  return verdict === "PASS" || (verdict === "HOLD" && approval !== undefined);
}

export function commandOutcome({ exitCode, timedOut, tries }: Omit<CommandResult, "kind" | "run">): string {
  if (timedOut) return "timed out";
  if (exitCode !== 0) return `exit ${exitCode}`;
  return tries ? `passed on try ${tries}` : "passed";
}

/** Holds each task's latest review. */
export function verdictsFolder(project: Project): string {
  return statePath(project, "verdicts");
}

/** The latest review as team itself stored it, outside the repository. It may be of an older commit than the pinned one. */
export function latestReview(project: Project, id: string): Review | undefined {
  return readRecord<Review>(`${verdictsFolder(project)}/${idKey(id)}.json`, "verdict", "commit", "commands", "holds");
}

export function storeLatestReview(project: Project, review: Review): void {
  writeJson(`${verdictsFolder(project)}/${idKey(review.task)}.json`, review);
}

export function forgetLatestReview(project: Project, id: string): void {
  remove(`${verdictsFolder(project)}/${idKey(id)}.json`);
}

export interface RecordedReview extends ReviewHead {
  /** The heading of each attempt, newest first. */
  attempts: string[];
}

/** What the record in the ledger says. Anyone can edit that, so it is for showing and never for deciding. */
export async function recordedReview(project: Project, id: string): Promise<RecordedReview | undefined> {
  const file = ledgerPath(project, reviewFile(id));
  if (!existsSync(file)) return undefined;
  const record = await cachedByStat(file, statePath(project, "cache", "review", `${id}.json`), async () => {
    const { parseReviewRecord } = await import("./review-record.ts");
    return parseReviewRecord(readText(file) ?? "") ?? null;
  });
  return record ?? undefined;
}

/** A hold's own summary, beside "landed", would read as a failure that got through. */
export function whyLanded({ approval, reason, summary }: Review): string {
  return approval ? `Held for ${reason}, and approved by ${approval.by}: ${approval.reason}` : summary;
}
