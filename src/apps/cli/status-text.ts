import type { SeatState } from "#core/crew/seat-status.ts";
import type { Usage } from "#core/harness/harness.ts";
import type { Chore, Wait } from "#core/overview/chores.ts";
import type { Need } from "#core/overview/need.ts";
import type { Status } from "#core/overview/status.ts";
import { count, elapsed, oneLine, some } from "#system/text.ts";
import { type Cell, columns, firstOf, next, paint, type Style, section } from "./output.ts";

const STATE_STYLES: Record<SeatState, Style> = {
  free: "dim",
  starting: "cyan",
  working: "blue",
  idle: "bold",
  "needs-you": "yellow",
  "rate-limited": "magenta",
  stalled: "yellow",
  dead: "red",
  stopped: "dim",
};

const CHORE_WORDS: Record<Chore["kind"], string> = {
  merge: "Passed",
  review: "Reported",
  rework: "Failed",
  dispatch: "Can start",
};

export function needText(need: Need, width?: number): string {
  const behind = need.blocks > 0 ? paint("dim", ` (${count(need.blocks, "task waits", "tasks wait")} behind it)`) : "";
  return `${paint("yellow", "!")} ${oneLine(need.message, width)}${behind}\n${next(need.next)}`;
}

export function choreLines({ chores, waiting }: Pick<Status, "chores" | "waiting">): string {
  const line = ({ kind, tasks, next }: Chore): string =>
    kind === "dispatch" && waiting.some(({ task }) => task === tasks[0])
      ? `Next, once there is room: ${some(tasks, 8)}`
      : `${CHORE_WORDS[kind]}: ${some(tasks, 8)} → ${next}`;
  return chores.map(line).join("\n");
}

export function waitLine({ task, queued, reasons }: Wait): string {
  // That every seat is taken shows in the seats' own lines.
  const words = reasons.map(({ code, message }) => (code === "no-free-seat" ? "No seat is free for it." : message));
  return `${task}${queued ? " (queued)" : ""}: ${words.join(" ") || "It has room now. Start it: team resume"}`;
}

export function headline({ project, counts, pulse, run, pm, standby }: Status): string {
  const tasks = Object.entries(counts).flatMap(([status, amount]) => (amount > 0 ? `${amount} ${status}` : []));
  const facts = [
    tasks.join(", ") || "no tasks",
    `pulse ${pulse.running ? "up" : "down"}`,
    run.running && "team run is at work",
    pm.state === "free" && "no PM window",
    standby && "standby",
  ];
  return `${paint("bold", oneLine(project.name))} on ${project.base} · ${facts.filter(Boolean).join(" · ")}`;
}

export function seatTable({ seats, pm }: Status): string {
  const shown: Status["seats"] = pm.state === "free" ? seats : [pm, ...seats];
  return columns(
    shown.map(({ name, state, task, title, purpose, since, detail, doing, harness, model }): Cell[] => [
      name,
      [STATE_STYLES[state], state],
      ["dim", since ? elapsed(Math.max(0, Date.now() - Date.parse(since))) : ""],
      ["dim", model ?? harness],
      task ? `${purpose === "review" ? "reads " : ""}${task} ${oneLine(title ?? "", 40)}` : "",
      ["dim", oneLine(detail ?? doing ?? "", 100)],
    ]),
  );
}

export function statusText(status: Status): string {
  const { needs, waiting, seats, unread } = status;
  const lastWords = seats
    .filter(({ output }) => output)
    .map(({ name, output = "" }) => section(`Last output of ${name}`, output.split("\n").slice(-5).join("\n")));
  return [
    headline(status),
    seatTable(status),
    ...lastWords,
    section(
      "Needs a person",
      firstOf(needs, 20, (need) => needText(need), "team status --json"),
    ),
    section("Ready", choreLines(status)),
    section("Waiting", firstOf(waiting, 10, waitLine, "team status --json")),
    unread.owner > 0 && `${count(unread.owner, "unread message")} for the owner: team inbox --as owner`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function rounded(tokens: number): string {
  if (tokens < 10_000) return String(tokens);
  return tokens < 1e6 ? `${Math.round(tokens / 1000)}k` : `${(tokens / 1e6).toFixed(1)}M`;
}

export function usageText({ inputTokens, outputTokens, cost }: Usage): string {
  const dollars = cost === undefined ? "" : `, $${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
  return `${rounded(inputTokens)} tokens in, ${rounded(outputTokens)} out${dollars}`;
}
