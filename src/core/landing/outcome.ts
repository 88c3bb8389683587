import { type Problem, Refusal } from "#system/problems.ts";
import type { Review } from "../ledger/reviews.ts";

/** What became of each task that a merge was asked for. */
export interface MergeOutcome {
  /** `review` is missing for a task that had landed before. */
  landed: { id: string; commit?: string; review?: Review }[];
  /** Verdicts that keep a task from landing. */
  rejected: Review[];
  /** With `land: pr`, pull requests that wait for the forge. */
  pullRequests: { id: string; url: string; opened: boolean }[];
  /** Why other tasks were left where they are. */
  skipped: (Problem & { task: string })[];
}

export function emptyOutcome(): MergeOutcome {
  return { landed: [], rejected: [], pullRequests: [], skipped: [] };
}

/** One task's refusal is no reason to stop the others. */
export function skipOnRefusal(outcome: MergeOutcome, task: string, error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
  outcome.skipped.push(...error.problems.map((problem) => ({ ...problem, task })));
}
