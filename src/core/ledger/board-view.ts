import { inline, link, table } from "#system/markdown.ts";
import type { Problem } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { DOCS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerProblems, unmetDependencies } from "./dependencies.ts";
import { findTask, type Ledger } from "./ledger.ts";
import { type ReviewHead, verdictLabel } from "./reviews.ts";
import { byUrgency, endingOf, isOpen, newestFinished, type Status, type Task } from "./task.ts";

/** Forges stop rendering Markdown at about half a megabyte. */
const MOST_ROWS = 1000;
const MOST_ROWS_OF_MANY = 100;
const MOST_NEEDS = 100;
const MOST_FINISHED = 20;
const MOST_GRAPH_TASKS = 30;

const OPEN_SECTIONS: [Status, string][] = [
  ["review", "In review"],
  ["wip", "In progress"],
  ["blocked", "Blocked"],
  ["todo", "To do"],
];

/** The record of each task that has one and is shown, by id. */
export type Evidence = Map<string, Pick<ReviewHead, "verdict" | "reason" | "summary" | "approval">>;

interface Section {
  heading: string;
  shown: Task[];
  total: number;
}

function briefLink(task: Task): string {
  return link(task.id, task.file.slice(DOCS_FOLDER.length + 1));
}

function evidenceLink(task: Task, evidence: Evidence): string {
  const review = evidence.get(task.id);
  if (!review) return "";
  return link(verdictLabel(review) + (review.approval ? ", approved" : ""), `reviews/${task.id}.md`);
}

function capped(lines: string, total: number, limit: number): string {
  return total > limit ? `${lines}\n\nAnd ${total - limit} more: \`team board --all\` lists them.` : lines;
}

function problemLine({ file, line, message, fix }: Problem): string {
  const place = file
    ? `${link(file.split("/").at(-1) + (line ? `:${line}` : ""), file.slice(DOCS_FOLDER.length + 1))} `
    : "";
  return `- ${place}${inline(message)} ${inline(fix)}`;
}

function needsPerson(ledger: Ledger, evidence: Evidence): string {
  const waiting = ledger.tasks.filter(({ id, status }) => {
    const review = status === "review" ? evidence.get(id) : undefined;
    return status === "blocked" || review?.verdict === "ERROR" || (review?.verdict === "HOLD" && !review.approval);
  });
  const lines = waiting.slice(0, MOST_NEEDS).map((task) => {
    const review = task.status === "review" ? evidence.get(task.id) : undefined;
    const why = review ? `${evidenceLink(task, evidence)}: ${inline(review.summary)}` : "blocked";
    return `- ${briefLink(task)} ${inline(task.title)} — ${why}${!review && task.reason ? `: ${inline(task.reason)}` : ""}`;
  });
  const problems = ledgerProblems(ledger);
  const shown = [...lines, ...problems.map(problemLine)].slice(0, MOST_NEEDS).join("\n");
  return `## Needs a person\n\n${capped(shown, waiting.length + problems.length, MOST_NEEDS) || "Nothing."}`;
}

function openSection(ledger: Ledger, evidence: Evidence, { heading, shown, total }: Section): string {
  if (total === 0) return "";
  const rows = shown.map((task) => [
    briefLink(task),
    inline(task.title),
    task.priority,
    inline(task.agent ?? ""),
    inline(some(unmetDependencies(ledger, task))),
    evidenceLink(task, evidence),
  ]);
  const header = ["Task", "Title", "Priority", "Agent", "Waits for", "Evidence"];
  return `## ${heading} (${total})\n\n${capped(table(header, rows), total, shown.length)}`;
}

function mermaidLabel(task: Task): string {
  const title = [...task.title];
  const label = `${task.id} ${title.length > 32 ? `${title.slice(0, 31).join("")}…` : task.title}`;
  return label.replace(/[^\p{L}\p{N} .,…_-]/gu, (sign) => `#${sign.codePointAt(0)};`);
}

function dependencyGraph(ledger: Ledger): string {
  const nodes = new Map<Task, string>();
  const node = (task: Task): string => nodes.get(task) ?? (nodes.set(task, `n${nodes.size}`).get(task) as string);
  const edges: string[] = [];
  for (const task of ledger.tasks.filter(isOpen)) {
    for (const dependency of task.deps.flatMap((id) => findTask(ledger, id) ?? [])) {
      if (isOpen(dependency)) edges.push(`  ${node(dependency)} --> ${node(task)}`);
    }
    if (nodes.size > MOST_GRAPH_TASKS) return "";
  }
  if (edges.length === 0) return "";
  const labels = [...nodes].map(([task, name]) => `  ${name}["${mermaidLabel(task)}"]`);
  return ["## Dependencies\n\n```mermaid\ngraph LR", ...labels, ...edges, "```"].join("\n");
}

function finishedSection(evidence: Evidence, { heading, shown, total }: Section): string {
  if (total === 0) return "";
  const rows = shown.map((task) => [
    briefLink(task),
    inline(task.title),
    inline(task.finished?.slice(0, 10) ?? ""),
    inline(endingOf(task) ?? "") || evidenceLink(task, evidence) || "no evidence",
  ]);
  return `## ${heading} (${total})\n\n${capped(table(["Task", "Title", "Day (UTC)", "Evidence"], rows), total, MOST_FINISHED)}`;
}

/** Chosen apart from the rendering, so that only the records of these tasks have to be read. */
export function boardSections({ tasks }: Ledger): { open: Section[]; finished: Section } {
  const open = tasks.filter(isOpen);
  const limit = open.length > MOST_ROWS ? MOST_ROWS_OF_MANY : MOST_ROWS;
  return {
    open: OPEN_SECTIONS.map(([status, heading]) => {
      const all = open.filter((task) => task.status === status);
      return { heading, total: all.length, shown: all.sort(byUrgency).slice(0, limit) };
    }),
    finished: { heading: "Finished", total: tasks.length - open.length, shown: newestFinished(tasks, MOST_FINISHED) },
  };
}

export function renderBoard(
  ledger: Ledger,
  { open, finished }: ReturnType<typeof boardSections>,
  evidence: Evidence,
): string {
  const sections = [
    "# Board",
    "Generated by `team` from the briefs in [tasks](tasks). To change a task, edit its brief.",
    needsPerson(ledger, evidence),
    ...open.map((section) => openSection(ledger, evidence, section)),
    dependencyGraph(ledger),
    finishedSection(evidence, finished),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
