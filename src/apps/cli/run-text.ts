import { lastLines } from "#core/crew/window.ts";
import type { Need } from "#core/overview/need.ts";
import type { DryRun } from "#features/pulse/dry-run.ts";
import type { EngineEvent } from "#features/pulse/events.ts";
import type { Job } from "#features/pulse/job.ts";
import type { Look } from "#features/pulse/look.ts";
import { type Action, tasksOf } from "#features/pulse/plan/state.ts";
import type { RunResult } from "#features/pulse/run.ts";
import { count, elapsed, oneLine, some } from "#system/text.ts";
import {
  type Cell,
  changed,
  columns,
  firstOf,
  indented,
  next,
  paint,
  type Style,
  section,
  unchanged,
} from "./output.ts";
import { needText, seatTable } from "./status-text.ts";
import { VERDICT_STYLES } from "./task-style.ts";

const MARKS: Partial<Record<EngineEvent["kind"], [Style, string]>> = {
  landed: ["green", "✓"],
  "pull-request": ["green", "✓"],
  "sent-back": ["yellow", "↩"],
  need: ["yellow", "!"],
  notice: ["yellow", "!"],
};

const VERBS: Record<Action["kind"], string> = {
  settle: "finish what was stored or interrupted",
  "start-pm": "start the PM again",
  dispatch: "dispatch",
  unqueue: "start the queued",
  unblock: "pass its answer on to",
  rework: "send back",
  release: "free the seat of",
  resume: "resume",
  block: "block",
  review: "review",
  merge: "review and land",
  judge: "get an opinion on",
  nudge: "nudge the worker",
  retry: "try past the rate limit",
  withdraw: "take back a message",
  wake: "wake the PM",
};

export function eventLine({ kind, text, verdict, next: command }: EngineEvent): string {
  const [style, mark] = verdict
    ? [VERDICT_STYLES[verdict], verdict === "PASS" ? "✓" : "✗"]
    : (MARKS[kind] ?? ["dim", "·"]);
  return `${paint(style, mark)} ${oneLine(text)}${command ? `\n${next(command)}` : ""}`;
}

function actionText(action: Action): string {
  const seat = "seat" in action && action.seat ? `on ${action.seat}` : "";
  return [VERBS[action.kind], some(tasksOf(action)), seat].filter(Boolean).join(" ");
}

export function runTable({ status }: Look, jobs: Job[]): string {
  const { counts, needs } = status;
  const total = Object.values(counts).reduce((sum, amount) => sum + amount) - counts.dropped;
  const tally = [`${counts.wip} wip`, `${counts.review} in review`, `${counts.todo} to do`];
  if (needs.length > 0) tally.push(paint("yellow", `${count(needs.length, "need")} for a person`));
  const rows = jobs.flatMap(({ actions: [action], step }): Cell[][] => {
    const doing = step ? `${oneLine(step.label, 80)} ${elapsed(Date.now() - step.since)}` : "";
    return action ? [[["cyan", "…"], actionText(action), ["dim", doing]]] : [];
  });
  const head = `${paint("bold", `${counts.done} of ${total} done`)} · ${tally.join(" · ")}`;
  return [`\n${head}`, seatTable(status), columns(rows)].filter(Boolean).join("\n");
}

function leftText(need: Need): string {
  return needText(need).replace("\n", () =>
    need.output ? `\n${indented(lastLines(need.output, 10), "    ")}\n` : "\n",
  );
}

export function resultText({ done, interrupted, landed, left, needs }: RunResult, ms: number): string {
  const summary =
    landed.length > 0 && changed(`Landed ${count(landed.length, "task")} in ${elapsed(ms)}: ${some(landed)}.`);
  if (done)
    return summary
      ? `${summary} Nothing is left.`
      : `${unchanged("No task is open.")}\n${next('Add one: team task --title "…"')}`;
  const rest = interrupted
    ? `Stopped with ${count(left.length, "task")} open. The workers go on.\n${next("To pick up again: team run")}`
    : `${section(`All that is left needs a person (${count(left.length, "open task")})`, needs.map(leftText).join("\n"))}\nThen: team run`;
  return [summary, rest].filter(Boolean).join("\n");
}

export function dryRunText({ actions, underWay, waves, needs, stuck }: DryRun): string {
  const later = firstOf(waves, 50, (wave, at) => `${at + 1}. ${wave.join(", ")}`, "team run --dry-run --json");
  const parts = [
    section("Now", actions.map(actionText).join("\n")),
    section("Under way", some(underWay, 50)),
    section("Then, as seats and dependencies allow", later),
    section("Left to a person", needs.map((need) => needText(need)).join("\n")),
    section("Out of this run's reach", some(stuck, 50)),
  ];
  return parts.filter(Boolean).join("\n\n") || unchanged("No task is open.");
}
