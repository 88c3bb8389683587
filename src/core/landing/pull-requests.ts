import { isAncestor, resolveCommit } from "#system/git.ts";
import { Refusal, refuse, refuseAny } from "#system/problems.ts";
import { shellQuote, timestamp } from "#system/text.ts";
import { announceLanding, announceVerdict } from "../ledger/announcements.ts";
import { unmetDependencies } from "../ledger/dependencies.ts";
import { readLedger } from "../ledger/ledger.ts";
import { checkOutside } from "../ledger/outside.ts";
import { renderAttempt } from "../ledger/review-record.ts";
import { type Review, storeLatestReview } from "../ledger/reviews.ts";
import { sluggedName } from "../ledger/task-id.ts";
import { writeLedger } from "../ledger/write.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";
import { acceptancesOf, batchOn, tryTree } from "../review/batch.ts";
import { composeReview } from "../review/compose.ts";
import { failureFinding } from "../review/findings.ts";
import { judge } from "../review/judge.ts";
import { recordReviews, recordWith } from "../review/record.ts";
import { levelOf } from "../review/stack.ts";
import { followAfterFailure, followRemote } from "./catch-up.ts";
import { gh, type PullRequest, viewPullRequest } from "./gh.ts";
import { type Queued, waitsFor } from "./lineup.ts";
import { type MergeOutcome, skipOnRefusal } from "./outcome.ts";
import { checkRulesCurrent, landingTarget, push } from "./remote.ts";
import { undoLanding } from "./revert.ts";

/** GitHub takes 65,536 characters. */
const LONGEST_BODY = 60_000;

function headBranch({ config }: Project, { task }: Queued): string {
  return task.branch && task.branch !== config.base ? task.branch : `task/${sluggedName(task)}`;
}

/** Pushes the reported commit and opens its pull request, or brings an open one up to date. */
async function propose(
  project: Project,
  entry: Queued,
  open: PullRequest | undefined,
  outcome: MergeOutcome,
): Promise<void> {
  const target = await landingTarget(project);
  await checkRulesCurrent(project, target, [entry.task]);
  const batch = await batchOn(project, target.onto, "land", entry);
  const { passed, rejected } = await judge(batch, [entry]);
  await recordReviews(project, rejected);
  await followAfterFailure(batch, target, rejected);
  outcome.rejected.push(...rejected);
  const review = passed[0]?.review;
  if (!review) return;
  refuseAny(await checkOutside(project, [entry.task]));
  const branch = headBranch(project, entry);
  const { remote } = project.config;
  const ifAhead = open
    ? `Have them merged in: team rework ${entry.task.id} ${shellQuote(`Run git merge ${remote}/${branch}`)}`
    : `It has no open pull request. If it is spent, delete it: git push ${remote} --delete ${shellQuote(branch)}`;
  await push(project, entry.commit, branch, ifAhead);
  const evidence = renderAttempt({ ...review, pullRequest: undefined }).slice(0, LONGEST_BODY);
  const body = projectRedactor(project)(
    `Task ${entry.task.id}, checked by \`team\` on code tree ${review.tree}.\n\n${evidence}`,
  );
  const title = entry.message.split("\n")[0] ?? "";
  const action = open
    ? ["edit", open.url]
    : ["create", "--base", project.config.base, "--head", branch, "--title", title];
  const printed = await gh(project, ["pr", ...action, "--body-file", "-"], body);
  const url = open?.url ?? printed.split("\n").at(-1) ?? "";
  await recordReviews(project, [{ ...review, pullRequest: url }]);
  outcome.pullRequests.push({ id: entry.task.id, url, opened: !open });
}

/** The evidence for the commit that the forge made. Where its tree is the one we tested, nothing has to run. */
async function reviewMerged(project: Project, entry: Queued, url: string, landed: string): Promise<Review> {
  const batch = await batchOn(project, landed, "land", entry);
  const { codeTree: tree } = batch.base;
  const { id } = entry.task;
  const trial = await tryTree(batch, tree, {
    label: `${id} as the forge merged it`,
    acceptances: acceptancesOf([entry]),
  });
  const finding = trial.failure && failureFinding(trial.failure, id);
  const { previous } = entry;
  const review = await composeReview(batch, entry, {
    tree,
    trial,
    finding,
    holds: previous?.approval ? previous.holds : [],
  });
  const { diffstat, files, changedTests } = previous ?? review;
  return { ...review, diffstat, files, changedTests, pullRequest: url, landed, batch: finding ? undefined : [id] };
}

/** The forge's commit proves the task unless it was reverted since. If it is red, a repair on the remote's tip may. */
async function reviewOnRemote(project: Project, entry: Queued, url: string, merged: string): Promise<Review> {
  const { base, remote } = project.config;
  const { id } = entry.task;
  const tip = (await resolveCommit(project.root, `refs/remotes/${remote}/${base}`)) ?? merged;
  if (tip === merged) return reviewMerged(project, entry, url, merged);
  const undone = await undoLanding(project, await levelOf(project, tip), merged);
  if (undone && "reason" in undone && undone.reason === "empty") {
    const fix = `Send the task back with team rework ${id} "…", or run: team set ${id} --status dropped`;
    refuse("pull-request-reverted", `${url} was merged, but its code has been taken out of ${base} again.`, fix);
  }
  const review = await reviewMerged(project, entry, url, merged);
  const repaired = review.batch ? undefined : await reviewMerged(project, entry, url, tip);
  return repaired?.batch ? repaired : review;
}

async function conclude(
  project: Project,
  entry: Queued,
  { url, mergeCommit }: PullRequest,
  outcome: MergeOutcome,
): Promise<void> {
  const { task } = entry;
  const { base, remote } = project.config;
  const target = await landingTarget(project);
  const landed = mergeCommit?.oid ?? "";
  if (!/^[0-9a-f]+$/.test(landed) || !(await isAncestor(project.root, landed, target.onto))) {
    refuse(
      "forge",
      `${url} is merged, but ${remote}/${base} does not hold its commit.`,
      `Check which branch it went to, then: team merge ${task.id}`,
    );
  }
  const review = await reviewOnRemote(project, entry, url, landed);
  const reason = `The forge merged it as ${landed.slice(0, 12)}, and that commit is red. Revert it there, or repair ${base} and run: team set ${task.id} --status review && team merge ${task.id}`;
  const patch = review.batch
    ? { status: "done" as const, finished: timestamp() }
    : { status: "blocked" as const, reason };
  await writeLedger(project, async (writer) => {
    const record = recordWith(project, task, review);
    // A red commit is not followed: the local base moves only to what has passed.
    if (review.batch) await followRemote(writer, target);
    writer.write(record.file, record.text);
    storeLatestReview(project, review);
    const concluded = writer.patch(task.id, patch);
    await announceVerdict(project, concluded, review);
    if (review.batch) await announceLanding(project, concluded, landed);
  });
  if (review.batch) outcome.landed.push({ id: task.id, commit: landed, review });
  else outcome.rejected.push(review);
}

async function advance(project: Project, entry: Queued, outcome: MergeOutcome): Promise<void> {
  const { task, commit, previous, rules } = entry;
  const unmet = unmetDependencies(await readLedger(project), task);
  if (unmet.length > 0) throw new Refusal([waitsFor(task, unmet)]);
  const request = await viewPullRequest(project, previous?.pullRequest ?? headBranch(project, entry));
  const isOurs = request !== undefined && (request.url === previous?.pullRequest || request.headRefOid === commit);
  if (isOurs && request.state === "MERGED") return conclude(project, entry, request, outcome);
  if (isOurs && request.state === "CLOSED") {
    const fix = `Reopen it, send the task back with team rework ${task.id}, or run: team set ${task.id} --status dropped`;
    refuse("pull-request-closed", `${request.url} was closed without being merged.`, fix);
  }
  const open = request?.state === "OPEN" ? request : undefined;
  if (!open || open.url !== previous?.pullRequest || previous.rules !== rules)
    return propose(project, entry, open, outcome);
  outcome.pullRequests.push({ id: task.id, url: open.url, opened: false });
}

/** Takes each task one step along: to an open pull request, or from a merged one to `done`. */
export async function advancePullRequests(project: Project, queue: Queued[], outcome: MergeOutcome): Promise<void> {
  for (const entry of queue) {
    try {
      await advance(project, entry, outcome);
    } catch (error) {
      skipOnRefusal(outcome, entry.task.id, error);
    }
  }
}
