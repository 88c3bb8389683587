import type { Review } from "#core/ledger/reviews.ts";

type Shown = "task" | "verdict" | "reason" | "summary" | "commit" | "holds" | "failure" | "approval";

/** What an agent can act on, without the hashes and this machine's paths. */
export function shownReview(review: Pick<Review, Shown> & { stale?: boolean }): object {
  const { task, verdict, reason, summary, commit, holds, failure, approval, stale } = review;
  return { task, verdict, reason, summary, commit, holds, failure, approval, stale: stale || undefined };
}
