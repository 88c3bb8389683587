import { basename, relative } from "node:path";
import { PRIORITIES, type Status, type WrittenFields } from "#core/ledger/task.ts";
import { patchTask } from "#core/ledger/task-file.ts";
import { namesTask, sluggedName } from "#core/ledger/task-id.ts";
import { TASKS_FOLDER } from "#core/project/ledger-paths.ts";
import { isSeatName } from "#core/project/seats.ts";
import { fence, inline, link } from "#system/markdown.ts";
import { oneLine, timestamp } from "#system/text.ts";
import { type Row, statusOf } from "./old-board.ts";
import type { OldLedger, OldTask } from "./old-ledger.ts";
import { bare } from "./old-project.ts";

export interface Converted {
  source: OldTask;
  fields: WrittenFields & { status: Status };
  file: string;
  /** `key: value` lines that no field takes. Workers read the brief, so they stay in it. */
  leftovers: string[];
}

const FINISHED: (Status | undefined)[] = ["done", "dropped"];
const TAKEN_KEYS = ["id", "task", "title", "agent", "deps", "status", "category"];

export function isFinished({ fields }: Converted): boolean {
  return FINISHED.includes(fields.status);
}

/** Flags that were taken for arguments leave their names in the cells, and the values in the wrong ones. */
function isShifted({ title, agent, deps, branch }: Row): boolean {
  return [title, agent, deps, branch].some((cell) => /^--[a-z-]+$/.test(cell));
}

function dependencies(old: OldLedger, task: OldTask, typed: string[]): { deps: string[]; unknown: string[] } {
  const words = typed.flatMap((text) => text.split(/[\s,，、;；/+&`*"'[\]()（）]+/)).filter(bare);
  const taskOf = (word: string): OldTask | undefined => old.task(word.replace(/[.。:：]$/, ""));
  const deps = words.flatMap((word) => taskOf(word)?.id ?? []).filter((id) => id !== task.id);
  return { deps: [...new Set(deps)], unknown: [...new Set(words.filter((word) => !taskOf(word)))] };
}

/** A task is blocked where its status is in doubt, so that no worker does it a second time. */
function statusFrom({ briefs, records }: OldTask, row: Row | undefined): { status: Status; reason?: string } {
  const typed = row ? row.status : bare(briefs[0]?.fields.get("status")) || "todo";
  const status = statusOf(typed);
  if (!status) return { status: "blocked", reason: `Its old status was ${JSON.stringify(oneLine(typed, 80))}.` };
  // A brief says todo for ever.
  if (row || status !== "todo" || records.length === 0) return { status };
  return { status: "blocked", reason: "It has old records and had no row, so it may be finished." };
}

export function convertTask(old: OldLedger, task: OldTask): Converted {
  const { id, rows, briefs } = task;
  const [brief, ...moreBriefs] = briefs;
  const field = (key: string): string => bare(brief?.fields.get(key));
  const { board } = old;
  // Where rows disagree, nothing is called finished that one of them has open.
  const standing = rows.find((each) => !FINISHED.includes(statusOf(each.status))) ?? rows[0];
  const row = [standing, ...rows].find((each) => each && !isShifted(each));
  const remark = (message: string, line = standing?.line): void => {
    old.unmapped.push(line ? { file: board, line, message } : { file: brief?.file ?? board, message });
  };

  const { status, reason } = statusFrom(task, standing);
  const typedAgent = (row?.agent || field("agent")).replace(/^(agent:|@)/, "");
  const agent = /^pm$/i.test(typedAgent) ? "pm" : isSeatName(typedAgent) ? typedAgent : undefined;
  const typedDeps = [row?.deps ?? "", field("deps")].filter(Boolean);
  const { deps, unknown } = dependencies(old, task, typedDeps);
  const updated = Date.parse(standing?.updated ?? "");
  const fields = {
    id,
    title: oneLine(row?.title || field("title") || brief?.heading.title || "") || id,
    status,
    reason,
    agent,
    deps: deps.length > 0 ? deps : undefined,
    labels: task.labels.length > 0 ? [...new Set(task.labels)] : undefined,
    category: field("category") || undefined,
    priority: PRIORITIES.find((level) => level === field("priority").toLowerCase()),
    doneBy: status === "done" ? ("import" as const) : undefined,
    finished: status === "done" && updated ? timestamp(updated) : undefined,
  };

  if (!standing && !reason) remark(`${id} is not on the board, so its status is the brief's: ${status}.`);
  if (reason) remark(`${id} is now blocked. ${reason}`);
  if (typedAgent && !agent) remark(`${id} has no agent now: ${typedAgent} cannot name a seat.`);
  if (unknown.length > 0) remark(`${id} depends on what is no task: ${unknown.join(", ")}. Its brief says so.`);
  if (standing && isShifted(standing)) remark(`The row of ${id} has flags in its cells, so only its status was taken.`);
  const repeats = rows.filter((each) => each !== standing);
  for (const { title, status: state, line } of repeats) remark(`${id} has another row: ${title} (${state}).`, line);
  for (const { file } of moreBriefs) old.unmapped.push({ file, message: `${id} has its brief from ${brief?.file}.` });

  const leftovers = [
    ...[...(brief?.written ?? [])].filter(([key]) => !TAKEN_KEYS.includes(key)).map(([, line]) => line),
    ...(unknown.length > 0 ? [`deps: ${[...new Set(typedDeps)].join("; ")}`] : []),
    ...(row?.branch && row.branch !== field("branch") ? [`branch: ${row.branch}`] : []),
    ...(standing?.others ?? []).map(([name, value]) => `${name}: ${value}`),
    ...repeats.map(({ title, status: state }) => `another row: ${title} (${state})`),
  ];
  const name = brief && namesTask(basename(brief.file), id) ? basename(brief.file) : `${sluggedName(fields)}.md`;
  return { source: task, fields, file: `${TASKS_FOLDER}/${name}`, leftovers };
}

/** What is added stands above the old text, where no fence that was left open can swallow it. */
export function briefText(task: Converted): string {
  const { source, fields, leftovers } = task;
  const [brief] = source.briefs;
  const originals = [...source.briefs.map(({ file }) => file), ...source.records].map((file) =>
    link(file.split("/").slice(-2).join("/"), relative(TASKS_FOLDER, file)),
  );
  const blocks = [
    `# ${inline(fields.id)} · ${inline(brief?.heading.title || brief?.fields.get("title") || fields.title)}`,
    `Imported from the bash teamsmith${originals.length > 0 ? `: ${originals.join(", ")}` : ", whose board had this row and no brief"}.`,
    brief && !isFinished(task) && "Where this brief asks for a report file, write none: run `team report` instead.",
    leftovers.length > 0 && fence(leftovers.join("\n")),
    brief?.body.trimEnd(),
  ];
  return `${patchTask("---\n---\n", fields)}\n${blocks.filter(Boolean).join("\n\n")}\n`;
}
