import type { Digest, Landed } from "#core/overview/digest.ts";
import { isDecision, type Need } from "#core/overview/need.ts";
import { count, oneLine, some } from "#system/text.ts";
import { firstOf, localTime, section } from "./output.ts";
import { choreLines, headline, needText, usageText, waitLine } from "./status-text.ts";

/** It is read at the start of each of the PM's turns, so a busy day shows fewer of each kind. */
const BUDGET = 2000;

function landedLine({ id, title, ending, usage }: Landed): string {
  const notes = [ending && oneLine(ending, 40), usage && usageText(usage)].filter(Boolean).join("; ");
  return `${id} ${oneLine(title, 60)}${notes && ` (${notes})`}`;
}

function render(digest: Digest, rows: number): string {
  const { needs, landed, chores, waiting, seats, unread, usage } = digest;
  const list = (items: Need[]): string => firstOf(items, rows, (need) => needText(need, 200), "team status");
  const few = Math.ceil(rows / 2);
  const busy = seats.filter(({ task }) => task).map(({ name, task, state }) => `${name} ${task} (${state})`);
  const queued = waiting.filter((wait) => wait.queued);
  const mail = (["pm", "owner"] as const).filter((seat) => unread[seat] > 0);
  const sections = [
    section("To decide", list(needs.filter(isDecision))),
    section(
      `Landed, last at ${localTime(landed[0]?.finished ?? "")}`,
      firstOf(landed, few, landedLine, "team board --status done"),
    ),
    section("Stuck", list(needs.filter((need) => !isDecision(need)))),
    section("Ready", choreLines(digest)),
    section("Under way", [some(busy, 8), firstOf(queued, few, waitLine, "team status")].filter(Boolean).join("\n")),
    ...mail.map((seat) => `${count(unread[seat], "unread message")} for ${seat} → team inbox --as ${seat} --ack`),
    usage && `Used by the work of the last day: ${usageText(usage)}`,
    needs.length + chores.length + mail.length === 0 && "Nothing waits for you.",
  ];
  return [headline(digest), ...sections].filter(Boolean).join("\n");
}

export function digestText(digest: Digest): string {
  for (let rows = 10; ; rows = Math.min(rows - 1, Math.ceil(rows * 0.6))) {
    const text = render(digest, rows);
    if (text.length < BUDGET || rows === 1) return text;
  }
}
