import { EventEmitter } from "node:events";
import type { MergeOutcome } from "#core/landing/outcome.ts";
import type { Reverted } from "#core/landing/revert.ts";
import { readTask } from "#core/ledger/ledger.ts";
import { mayLand, type Review, verdictLabel } from "#core/ledger/reviews.ts";
import type { Project } from "#core/project/project.ts";
import { nonce } from "#system/ids.ts";
import { type Problem, problemsOf } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { runAsChild } from "../../hub/child-command.ts";
import type { Actions, Job } from "./contract.ts";

/** Long enough for a page that has lost its connection for a while. */
const KEPT_MS = 600_000;

const jobs = new Map<Job, string>();

export const jobEvents = new EventEmitter().setMaxListeners(0);

export function jobsOf(project: Project): Job[] {
  return [...jobs].flatMap(([job, projectId]) => (projectId === project.id ? job : []));
}

type Answer = Partial<MergeOutcome & Pick<Reverted, "dependants">> & { review?: Review; problems?: Problem[] };

function outcomeOf({ kind, task }: Job, { review, problems, pullRequests, dependants }: Answer): Job["outcome"] {
  if (problems?.length) return problems;
  if (dependants?.length) return `Reverted ${task}. These depend on it: ${some(dependants.map(({ id }) => id))}.`;
  if (kind === "revert") return `Reverted ${task}.`;
  if (!review) return pullRequests?.[0] ? `${task} waits for ${pullRequests[0].url}` : `Landed ${task}.`;
  const message = `${task} is ${verdictLabel(review)}: ${review.summary}`;
  if (mayLand(review) || review.verdict === "HOLD") return message;
  return [{ code: review.reason ?? review.verdict, message, fix: "The task's page has the evidence." }];
}

/** Starts the CLI's own command in another process, unless it runs for this task already. */
export async function startJob(project: Project, { kind, id, commit }: Actions["job"]["input"]): Promise<Job> {
  const { id: task } = await readTask(project, id);
  const same = jobsOf(project).find((job) => job.task === task && job.kind === kind && !job.outcome);
  if (same) return same;
  const job: Job = { id: nonce(), kind, task };
  jobs.set(job, project.id);
  jobEvents.emit("change");
  runAsChild(project, [kind, task, ...(kind === "review" && commit ? ["--commit", commit] : [])])
    .then((answer) => outcomeOf(job, answer as Answer))
    .catch(problemsOf)
    .then((outcome) => {
      job.outcome = outcome;
      jobEvents.emit("change");
      setTimeout(() => jobs.delete(job), KEPT_MS).unref();
    });
  return job;
}
