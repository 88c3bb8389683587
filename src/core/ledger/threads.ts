import { statSync } from "node:fs";
import { readText } from "#system/files.ts";
import { inertQuote, inline, unquote } from "#system/markdown.ts";
import { timestamp, withLf } from "#system/text.ts";
import { THREADS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import type { Task } from "./task.ts";
import type { RecordWriter } from "./write-records.ts";

export interface ThreadEntry {
  /** An entry is added only once, however often it is applied. */
  id: string;
  time: string;
  from: string;
  kind: "note" | "question" | "answer" | "rework";
  text: string;
}

export function threadFile(id: string): string {
  return `${THREADS_FOLDER}/${id}.md`;
}

/** The thread as Markdown, hand edits and all. Empty when there is none. */
function readThreadText(project: Project, id: string): string {
  return readText(ledgerPath(project, threadFile(id))) ?? "";
}

const ENTRY = /^### (\S+) · (\S+) · (note|question|answer|rework)\s+<!-- (\S+) -->\s+((?:>.*(?:\n|$))*)/gm;

/** What someone has typed between the entries is a note too, dated by the entry above it. */
export function readThread(project: Project, id: string): ThreadEntry[] {
  const page = withLf(readThreadText(project, id)).replace(/^\ufeff?\s*# \S+ · .*/, "");
  const entries: ThreadEntry[] = [];
  let end = 0;
  const addTyped = (upTo: number): void => {
    const text = page.slice(end, upTo).trim();
    if (!text) return;
    const above = entries.at(-1);
    const time = above?.time ?? timestamp(statSync(ledgerPath(project, threadFile(id))).mtimeMs);
    entries.push({ id: `${above?.id ?? id}-typed`, time, from: "by-hand", kind: "note", text });
  };
  for (const match of page.matchAll(ENTRY)) {
    const [whole, time = "", from = "", kind, entryId = "", text = ""] = match;
    addTyped(match.index);
    entries.push({ id: entryId, time, from, kind: kind as ThreadEntry["kind"], text: unquote(text) });
    end = match.index + whole.length;
  }
  addTyped(page.length);
  return entries;
}

/** The text must have been through the redactor. */
export function appendToThread(writer: RecordWriter, task: Task, entry: ThreadEntry): void {
  const mark = `<!-- ${entry.id} -->`;
  if (readThreadText(writer.project, task.id).includes(`\n${mark}`)) return;
  const added = `\n### ${entry.time} · ${entry.from} · ${entry.kind}\n\n${mark}\n\n${inertQuote(entry.text)}\n`;
  writer.append(threadFile(task.id), `# ${inline(task.id)} · ${inline(task.title)}\n`, added);
}
