import { isAncestor } from "#system/git.ts";
import { Refusal, refuse, refuseAny } from "#system/problems.ts";
import { timestamp } from "#system/text.ts";
import { announceLanding, announceVerdict } from "../ledger/announcements.ts";
import { moveBase } from "../ledger/base-move.ts";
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
import { gh, type PullRequest, viewPullRequest } from "./gh.ts";
import { type Queued, waitsFor } from "./lineup.ts";
import { type MergeOutcome, skipOnRefusal } from "./outcome.ts";
import { checkIncomingLedger, landingTarget, push } from "./remote.ts";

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
  const { onto } = await landingTarget(project);
  const { passed, rejected } = await judge(await batchOn(project, onto, "land", entry), [entry]);
  await recordReviews(project, rejected);
  outcome.rejected.push(...rejected);
  const review = passed[0]?.review;
  if (!review) return;
  refuseAny(await checkOutside(project, [entry.task]));
  const branch = headBranch(project, entry);
  await push(project, entry.commit, branch);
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
  const review = await reviewMerged(project, entry, url, landed);
  const reason = `The forge merged it as ${landed.slice(0, 12)}, and that commit is red. Repair ${base}, or revert it there.`;
  const patch = review.batch
    ? { status: "done" as const, finished: timestamp() }
    : { status: "blocked" as const, reason };
  await writeLedger(project, async (writer) => {
    const record = recordWith(project, task, review);
    // A red commit is not followed: the local base moves only to what has passed.
    if (review.batch && target.from !== target.onto) {
      await checkIncomingLedger(project, target);
      await moveBase(writer, {
        from: target.from,
        to: target.onto,
        reason: `team: ${task.id}`,
        patches: [],
        files: [],
      });
    }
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
