import type { Command } from "commander";
import { mergeTasks } from "#core/landing/merge.ts";
import type { MergeOutcome } from "#core/landing/outcome.ts";
import { revertTask } from "#core/landing/revert.ts";
import { sendBack } from "#core/landing/send-back.ts";
import { type Review, whyLanded } from "#core/ledger/reviews.ts";
import type { Project } from "#core/project/project.ts";
import { type Problem, Refusal, refuse, USAGE } from "#system/problems.ts";
import { freeing, writing } from "../action.ts";
import { type Answer, changed, formatProblem, next, unchanged } from "../output.ts";
import { afterVerdict, reviewText } from "../review-text.ts";

function verdictProblem({ task, verdict, reason, summary }: Review): Problem & { task: string } {
  return {
    code: reason ?? verdict,
    task,
    message: `${task} is ${verdict} ${reason}: ${summary}`,
    fix: `See: team show ${task}`,
  };
}

function mergeText(
  { landed, rejected, pullRequests, skipped }: MergeOutcome,
  base: string,
  sentBack: string[],
): string {
  const lines = [
    ...landed.map(({ id, commit, review }) =>
      commit
        ? changed(`Landed ${id} on ${base} as ${commit.slice(0, 12)}. ${review ? whyLanded(review) : ""}`.trim())
        : unchanged(`${id} is done already.`),
    ),
    ...pullRequests.map(({ id, url, opened }) => {
      const state = opened ? changed(`Opened ${url} for ${id}.`) : unchanged(`${id} waits for ${url}.`);
      return `${state}\n${next(`Once the forge has merged it: team merge ${id}`)}`;
    }),
    ...rejected.map(
      (review) =>
        `${reviewText(review)}\n${sentBack.includes(review.task) ? next("Sent back to its worker.") : afterVerdict(review)}`,
    ),
    ...skipped.map((problem) => formatProblem(problem)),
  ];
  return lines.join("\n") || unchanged("No task is in review.");
}

async function merge(project: Project, ids: string[], { all }: { all?: boolean }): Promise<Answer> {
  if (ids.length > 0 === Boolean(all))
    refuse(USAGE, "Name the tasks to land, or give --all.", "See what is in review: team board --status review");
  const outcome = await mergeTasks(project, all ? undefined : ids);
  const { landed, rejected, pullRequests, skipped } = outcome;
  if (skipped.length > 0 && landed.length + rejected.length + pullRequests.length === 0) throw new Refusal(skipped);
  // Whoever merges one task is watching it, and may want to add a word before it goes back.
  const sentBack = ids.length === 1 ? [] : await sendBack(project, rejected);
  const problems = [...rejected.map(verdictProblem), ...skipped];
  const json = { landed, rejected, pullRequests, sentBack, problems };
  return { ok: problems.length === 0, json, text: mergeText(outcome, project.config.base, sentBack) };
}

async function revert(project: Project, id: string, { message }: { message?: string }): Promise<Answer> {
  const reverted = await revertTask(project, id, message);
  const { task, commit, dependants } = reverted;
  const named = dependants.map((dependant) => `${dependant.id} (${dependant.status})`).join(", ");
  const lines = [
    changed(`Reverted ${task.id} as ${commit.slice(0, 12)}; it is todo again.`),
    named && `  These depend on it: ${named}`,
    next(`Say in its brief what to do differently, or drop it: team set ${task.id} --status dropped`),
  ];
  return { json: reverted, text: lines.filter(Boolean).join("\n") };
}

export function register(program: Command): void {
  program
    .command("merge [ids...]")
    .description("land tasks whose gates pass together")
    .option("--all", "every task that is in review")
    .action(freeing(merge));

  program
    .command("revert <id>")
    .description("take a landed task out again, through the gates")
    .option("-m, --message <title>", "the commit's title")
    .action(writing(revert));
}
