import { readText } from "#system/files.ts";
import { inertQuote, inline, unquote } from "#system/markdown.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { checkSize, timestamp, withLf } from "#system/text.ts";
import { DECISIONS_FILE } from "../project/ledger-paths.ts";
import { projectRedactor } from "../project/local-files.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { writeRecords } from "./write-records.ts";

export const EMPTY_DECISIONS = "# Decisions\n\nWhat was decided and why, oldest first. Add one with `team decide`.\n";

export interface Decision {
  id: string;
  text: string;
  why: string;
  by: string;
  time: string;
}

/** The log's sections in Markdown, hand-written ones too, oldest first. */
export function readDecisions(project: Project): { heading: string; by?: string; time?: string; why: string }[] {
  const log = withLf(readText(ledgerPath(project, DECISIONS_FILE)) ?? "");
  return log
    .split(/^## /m)
    .slice(1)
    .map((section) => {
      const [, heading = "", by, time, why = ""] = /^([^\n]*)\s*(?:(\S+), (\S+)\. Why:\n)?(.*)/s.exec(section) ?? [];
      return { heading, by, time, why: (by ? unquote(why.replace(/^<!--.*-->$/gm, "").trim()) : why).trim() };
    });
}

/** With a `mark`, a decision is recorded only once, however often it is asked for. */
export async function recordDecision(project: Project, text: string, why: string, mark?: string): Promise<Decision> {
  authorize(project, "plan");
  checkSize("message", Buffer.byteLength(text + why));
  if (!text.trim() || !why.trim()) {
    refuse(USAGE, "A decision needs its text and its reason.", 'Run: team decide "…" --why "…"');
  }
  const redact = projectRedactor(project);
  return writeRecords(project, (writer) => {
    const log = readText(ledgerPath(project, DECISIONS_FILE)) ?? EMPTY_DECISIONS;
    const marker = mark ? `\n<!-- ${mark} -->` : "";
    const markedAt = marker ? log.indexOf(marker) : -1;
    const numbers = [...log.matchAll(/^#+ D(\d+)/gm)];
    const earlier = numbers.findLast(({ index }) => index < markedAt)?.[1];
    const highest = numbers.reduce((most, match) => Math.max(most, Number(match[1])), 0);
    const decision = {
      id: `D${earlier ?? highest + 1}`,
      text: redact(text),
      why: redact(why),
      by: project.actor.name,
      time: timestamp(),
    };
    const entry = `## ${decision.id} · ${inline(decision.text)}\n\n${decision.by}, ${decision.time}. Why:\n\n${inertQuote(decision.why)}`;
    if (!earlier) writer.append(DECISIONS_FILE, EMPTY_DECISIONS, `\n${entry}\n${marker && `${marker}\n`}`);
    return decision;
  });
}
