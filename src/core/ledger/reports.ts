import { readText } from "#system/files.ts";
import { code, inertQuote, inline, unquote } from "#system/markdown.ts";
import { REPORTS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import type { Task } from "./task.ts";
import { idKey } from "./task-id.ts";
import type { LedgerWriter } from "./write.ts";

/** A worker's claim. */
export interface Report {
  id: string;
  time: string;
  /** Who made the claim. */
  seat: string;
  status: "done" | "blocked";
  branch: string | null;
  commit: string | null;
  summary: string;
}

/** Keeps the reported commit safe from anything done to its branch, and is what a review judges. */
export function pinnedRef(id: string): string {
  return `refs/team/pinned/${idKey(id)}`;
}

export function reportFile(id: string): string {
  return `${REPORTS_FOLDER}/${id}.md`;
}

const CLAIM =
  /^## (\S+) · (\S+) · (done|blocked)\s+<!-- (\S+) -->\s+(?:Commit `(\w+)`(?: of (`+) ?(.*?) ?\6)?\.\s+)?((?:>.*(?:\n|$))*)/m;

/** The newest claim in the ledger. */
export function readReport(project: Project, id: string): Report | undefined {
  const match = CLAIM.exec(readText(ledgerPath(project, reportFile(id)))?.replaceAll("\r\n", "\n") ?? "");
  if (!match) return undefined;
  const [, time = "", seat = "", status, reportId = "", commit = null, , branch = null, summary = ""] = match;
  const claim = unquote(summary);
  return { id: reportId, time, seat, status: status as Report["status"], branch, commit, summary: claim };
}

/** Puts the claim above the earlier ones. Its summary must have been through the redactor. */
export function writeReport(writer: LedgerWriter, task: Task, report: Report): void {
  const intro = "What the worker says, newest first. It is a claim; the evidence is in the review.";
  const old =
    readText(ledgerPath(writer.project, reportFile(task.id))) ??
    `# ${inline(task.id)} · ${inline(task.title)}\n\n${intro}\n`;
  const mark = `<!-- ${report.id} -->`;
  if (old.includes(`\n${mark}`)) return;
  const claim = [
    `## ${report.time} · ${report.seat} · ${report.status}`,
    mark,
    report.commit && `Commit ${code(report.commit)}${report.branch ? ` of ${code(report.branch)}` : ""}.`,
    inertQuote(report.summary || "No summary."),
  ];
  const firstClaim = old.search(/\n## /);
  const at = firstClaim < 0 ? old.length : firstClaim;
  writer.write(reportFile(task.id), `${old.slice(0, at)}\n${claim.filter(Boolean).join("\n\n")}\n${old.slice(at)}`);
}
