import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { approveTask } from "#core/review/approve.ts";
import { type ReviewOptions, reviewTask } from "#core/review/review.ts";
import { freeing, writing } from "../action.ts";
import { type Answer, changed, next } from "../output.ts";
import { afterVerdict, reviewText } from "../review-text.ts";

async function review(project: Project, id: string, options: ReviewOptions): Promise<Answer> {
  const result = await reviewTask(project, id, options);
  return {
    ok: result.verdict === "PASS",
    json: { review: result },
    text: `${reviewText(result)}\n${afterVerdict(result)}`,
  };
}

async function approve(project: Project, id: string, { reason }: { reason: string }): Promise<Answer> {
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
    .option("--fresh", "run setup and every command again, whatever evidence there is")
    .action(freeing(review));

  program
    .command("approve <id>")
    .description("let a held commit land")
    .requiredOption("--reason <text>", "why it is right")
    .action(writing(approve));
}
