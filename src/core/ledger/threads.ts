import { readText } from "#system/files.ts";
import { inertQuote, inline, unquote } from "#system/markdown.ts";
import { withLf } from "#system/text.ts";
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

export function readThread(project: Project, id: string): ThreadEntry[] {
  return [...withLf(readThreadText(project, id)).matchAll(ENTRY)].map(
    ([, time = "", from = "", kind, entryId = "", text = ""]) => ({
      id: entryId,
      time,
      from,
      kind: kind as ThreadEntry["kind"],
      text: unquote(text),
    }),
  );
}

/** The text must have been through the redactor. */
export function appendToThread(writer: RecordWriter, task: Task, entry: ThreadEntry): void {
  const mark = `<!-- ${entry.id} -->`;
  if (readThreadText(writer.project, task.id).includes(`\n${mark}`)) return;
  const added = `\n### ${entry.time} · ${entry.from} · ${entry.kind}\n\n${mark}\n\n${inertQuote(entry.text)}\n`;
  writer.append(threadFile(task.id), `# ${inline(task.id)} · ${inline(task.title)}\n`, added);
}
