import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import type { EngineEvent } from "#features/pulse/events.ts";
import { runTasks } from "#features/pulse/run.ts";
import { oneLine } from "#system/text.ts";
import { reading, wantsJson } from "../action.ts";
import { canRedraw, LiveView } from "../live-view.ts";
import { type Answer, printAnswer, writeLine } from "../output.ts";
import { dryRunText, eventLine, resultText, runTable } from "../run-text.ts";
import { interruption } from "../signals.ts";

async function run(
  project: Project,
  named: string[],
  options: { dryRun?: boolean },
  command: Command,
): Promise<Answer | undefined> {
  const ids = named.length > 0 ? named : undefined;
  if (options.dryRun) {
    const plan = await (await import("#features/pulse/dry-run.ts")).dryRun(project, ids);
    return { json: { plan }, text: dryRunText(plan) };
  }
  const started = Date.now();
  const { signal, exitCode } = interruption();
  const view = canRedraw(process.stderr) ? new LiveView(process.stderr) : undefined;
  const judged = new Set<string | undefined>();
  const needed = new Set<string>();
  const onEvent = (event: EngineEvent): void => {
    if (event.kind === "verdict" || event.kind === "pull-request") judged.add(event.task);
    if (event.kind === "reported" || event.kind === "sent-back") judged.delete(event.task);
    // The summary lists every need, so a need that only repeats a verdict is not printed twice on the way.
    if (event.kind === "woke" || (event.need && event.need !== "blocked" && event.task && judged.has(event.task)))
      return;
    // A look can also find the need before the job that caused it has told of it.
    const words = oneLine(event.text, 200);
    if (event.kind !== "need" && needed.delete(words)) return;
    if (event.kind === "need") needed.add(words);
    if (view) view.print(eventLine(event));
    else writeLine(process.stderr, eventLine(event));
  };
  const result = await runTasks(project, {
    ...{ ids, signal, onEvent },
    onLook: (look, jobs) => view?.show(runTable(look, jobs)),
  }).finally(() => view?.show(""));
  printAnswer({ ok: result.done, json: result, text: resultText(result, Date.now() - started) }, wantsJson(command));
  if (result.interrupted) process.exitCode = exitCode();
  return undefined;
}

export function register(program: Command): void {
  program
    .command("run [ids...]")
    .description("start, review, return and land tasks until all are done or need a person")
    .option("--dry-run", "print the plan, and do nothing")
    .action(reading(run));
}
