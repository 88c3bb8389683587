import type { Command } from "commander";
import { readTask } from "#core/ledger/ledger.ts";
import { latestReview } from "#core/ledger/reviews.ts";
import type { Project } from "#core/project/project.ts";
import { approveTask } from "#core/review/approve.ts";
import { type ReviewOptions, reviewTask } from "#core/review/review.ts";
import { freeing, writing } from "../action.ts";
import { opinionAnswer } from "../opinion-answer.ts";
import { type Answer, changed, next } from "../output.ts";
import { afterVerdict, reviewText } from "../review-text.ts";

/** The gates come first, and an agent is asked only about what they find green. */
async function reviewBy(project: Project, id: string, seat: string, options: ReviewOptions): Promise<Answer> {
  const { requireReader } = await import("#core/crew/other-agents.ts");
  const { readChange, readingText } = await import("#features/pulse/reading.ts");
  requireReader(project, await readTask(project, id), seat);
  const gates = await reviewTask(project, id, options);
  const isGreen = gates.verdict === "PASS" || gates.verdict === "HOLD";
  const reading = isGreen ? await readChange(project, gates.task, seat) : null;
  const result = latestReview(project, id) ?? gates;
  const advice = reading?.outcome === "sent-back" ? next(`Wait for its report: team wait ${id}`) : afterVerdict(result);
  return {
    ok: result.verdict === "PASS" && reading?.outcome === "accepted",
    json: { review: result, reading: reading && { seat: reading.seat, outcome: reading.outcome, text: reading.text } },
    text: [reviewText(result), reading && readingText(gates.task, reading), advice].filter(Boolean).join("\n"),
  };
}

async function review(project: Project, id: string, options: ReviewOptions & { by?: string }): Promise<Answer> {
  if (options.by !== undefined) return reviewBy(project, id, options.by, options);
  const result = await reviewTask(project, id, options);
  return {
    ok: result.verdict === "PASS",
    json: { review: result },
    text: `${reviewText(result)}\n${afterVerdict(result)}`,
  };
}

async function approve(project: Project, id: string, { reason }: { reason: string }): Promise<Answer> {
  const opinion = opinionAnswer(project, id, "accept", reason);
  if (opinion) return opinion;
  const result = await approveTask(project, id, reason);
  const holds = result.holds.map((hold) => hold.reason).join(", ");
  const text = `${changed(`Approved ${result.task} at ${result.commit.slice(0, 12)} (${holds}).`)}\n${next(`Land it: team merge ${result.task}`)}`;
  return { json: { review: result }, text };
}

export function register(program: Command): void {
  program
    .command("review <id>")
    .description("run the gates and the acceptance on an independent checkout")
    .option("--branch <rev>", "judge work that was made elsewhere")
    .option("--commit <hash>", "refuse unless this is the reported commit")
    .option("--dir <folder>", "put the checkout there")
    .option("--strong", "acceptance must also fail without the change")
    .option("--by <seat>", "then have that seat's agent read the change against the brief")
    .option("--fresh", "run setup and every command again, whatever evidence there is")
    .action(freeing(review));

  program
    .command("approve <id>")
    .description("let a held commit land")
    .requiredOption("--reason <text>", "why it is right")
    .action(writing(approve));
}
