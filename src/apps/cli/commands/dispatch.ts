import type { Command } from "commander";
import { dispatch } from "#core/crew/dispatch.ts";
import type { Project } from "#core/project/project.ts";
import { requireSeat } from "#core/project/seats.ts";
import { reading } from "../action.ts";
import { contentOf, textOf } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import { opinionAnswer } from "../opinion-answer.ts";
import { type Answer, changed, formatProblem, unchanged } from "../output.ts";
import { placedJson, placedText } from "../placed-text.ts";

async function dispatchTask(
  project: Project,
  first: string,
  second: string | undefined,
  brief: string | undefined,
  { queue, model }: { queue?: boolean; model?: string },
): Promise<Answer> {
  const [seat, id] = second === undefined ? [undefined, first] : [requireSeat(project, first), second];
  if (brief !== undefined) {
    await (await import("#core/crew/adopt-brief.ts")).adoptBrief(project, id, brief, await contentOf(brief, "brief"));
  }
  const placed = await dispatch(project, { id, seat, model, queue });
  return { json: placedJson(placed), text: placedText(placed, "Dispatched") };
}

async function reworkTask(project: Project, id: string, words: string[]): Promise<Answer> {
  const { rework } = await import("#core/crew/rework.ts");
  const text = (await textOf(words)).trim() || undefined;
  const opinion = opinionAnswer(project, id, "send-back", text);
  if (opinion) return opinion;
  const placed = await rework(project, { id, text, entryId: beginAttempt(project, text).id });
  return { json: placedJson(placed), text: placedText(placed, "Returned") };
}

async function resumeSeats(project: Project, name: string | undefined): Promise<Answer> {
  const { resumed, pm, problems } = await (await import("#core/crew/resume.ts")).resume(project, name);
  const lines = [
    ...(pm ? [changed("Started the PM again.")] : []),
    ...resumed.map((placed) => placedText(placed, "Resumed")),
    ...problems.map((problem) => formatProblem(problem)),
  ];
  const text =
    lines.join("\n") || unchanged(name ? `${name} is not dead or stopped.` : "No worker is dead or stopped.");
  return { ok: problems.length === 0, json: { resumed: resumed.map(placedJson), pm, problems }, text };
}

export function register(program: Command): void {
  program
    .command("dispatch <seat-or-id> [id] [brief]")
    .usage("[options] [SEAT] ID [BRIEF]")
    .description("start a task on a free seat, or on the one named")
    .option("--queue", "with no room, wait for a turn")
    .option("--model <model>", "the model for this task, in place of its category's")
    .action(reading(dispatchTask));

  program
    .command("rework <id> [text...]")
    .description("send a task back to its worker, with the failing output")
    .action(reading(reworkTask));

  program
    .command("resume [seat-or-id]")
    .description("start dead and stopped workers again, where they left off")
    .action(reading(resumeSeats));
}
