import { basename } from "node:path";
import type { Report } from "#core/ledger/reports.ts";
import type { ThreadEntry } from "#core/ledger/threads.ts";
import { sha256 } from "#system/hash.ts";
import { timeIdAt, timeOfId } from "#system/ids.ts";
import { code } from "#system/markdown.ts";
import { errorMessage } from "#system/problems.ts";
import { count } from "#system/text.ts";
import { splitHeading } from "./old-brief.ts";
import type { OldLedger, OldTask } from "./old-ledger.ts";
import { readOldFile } from "./old-project.ts";

/** What the new ledger takes from old records, oldest first. A review becomes a note, and never a review. */
export interface Records {
  reports: { task: string; report: Report }[];
  notes: { task: string; entry: ThreadEntry }[];
}

const LONGEST_QUOTE = 20_000;
const TIME = /\d{4}-\d\d-\d\d(?:T[\w:.+-]+)?/;

/** Times that were typed by hand, such as `15:2xZ`, stay as they are and sort by their day. */
function stamp(typed: string | undefined, source: string): { id: string; time: string } {
  const time = TIME.exec(typed ?? "")?.[0].replace(/\.\d+Z$/, "Z") ?? "undated";
  const instant = Date.parse(time) || Date.parse(time.slice(0, 10)) || 0;
  return { id: timeIdAt(Math.min(Math.max(instant, 0), Date.now()), sha256(source).slice(0, 8)), time };
}

export function byAge(a: { id: string }, b: { id: string }): number {
  return timeOfId(a.id) - timeOfId(b.id);
}

function quoted(text: string, file: string): string {
  const whole = text.trim();
  return whole.length <= LONGEST_QUOTE ? whole : `${whole.slice(0, LONGEST_QUOTE)}…\n\nThe rest is in ${code(file)}.`;
}

/** Takes in one report, and says whether it is of a known task. */
export function addReport(old: OldLedger, records: Records, file: string, text: string): boolean {
  const name = basename(file, ".md");
  const titled = old.task(splitHeading(/^#[^\S\n]+(.*)/m.exec(text)?.[1] ?? "").id ?? "");
  const task = titled && name.startsWith(`${titled.id}-`) ? titled : (old.owner(name) ?? titled);
  if (!task) return false;
  const field = (key: string): string | undefined =>
    new RegExp(`(?:^|\\s)${key}:[ \\t]*[*\`]*([\\w.:+-]+)`, "im").exec(text)?.[1];
  const report: Report = {
    ...stamp(field("time"), file),
    seat: field("agent") ?? /^[\w.-]+$/.exec(name.slice(task.id.length + 1))?.[0] ?? "unknown",
    status: /^(partial|blocked)/i.test(field("status") ?? "") ? "blocked" : "done",
    branch: null,
    commit: null,
    summary: quoted(text, file),
  };
  task.records.push(file);
  records.reports.push({ task: task.id, report });
  return true;
}

function addReview(old: OldLedger, records: Records, file: string, text: string): boolean {
  const task = old.owner(basename(file));
  if (!task) return false;
  const verdict = /(?:判定|verdict)[:：] *\*\*([\w-]+)\*\*/.exec(text)?.[1];
  const head = /HEAD: `([0-9a-f]{7,40})`/.exec(text)?.[1];
  const says = file.endsWith("-done.md")
    ? `The log of how it was marked done${text.includes("FORCED：") ? ", which was forced," : ""} is`
    : `A review from before the import gave ${verdict ?? "no readable verdict"}${head ? ` at ${head}` : ""}. It is`;
  const note = `${says} ${code(file)}, and does not count as evidence.`;
  task.records.push(file);
  records.notes.push({ task: task.id, entry: { ...stamp(text, file), from: "pm", kind: "note", text: note } });
  return true;
}

/** Threads were by seat. Each entry goes to the tasks that its heading names. */
function addThread(old: OldLedger, records: Records, file: string, text: string): boolean {
  let loose = 0;
  for (const [at, part] of text.split(/^(?=### \S+ · from: |## \d{4}-\d\d-\d\d)/m).entries()) {
    const [, time, from = "", about = "", body = ""] = /^### (\S+) · from: (.*?) · re: ([^\n]*)(.*)/s.exec(part) ?? [];
    const tasks = new Set(about.split(/[\s,，、/]+/).flatMap((id): OldTask | [] => old.task(id) ?? []));
    if (tasks.size === 0 && /^##/m.test(part)) loose++;
    const entry = {
      ...stamp(time, `${file}:${at}`),
      from: /^(?:agent:)?([^\s<>]+)/.exec(from)?.[1] ?? "unknown",
      kind: "note" as const,
      text: quoted(body, file),
    };
    for (const task of tasks) records.notes.push({ task: task.id, entry });
  }
  if (loose > 0) old.unmapped.push({ file, message: `No task is named by ${count(loose, "entry", "entries")} here.` });
  return true;
}

export function readRecords(old: OldLedger): Records {
  const records: Records = { reports: [], notes: [] };
  for (const [folder, add] of Object.entries({ reports: addReport, reviews: addReview, threads: addThread })) {
    const { pages, others } = old.list(folder);
    for (const page of pages) {
      const file = old.keep(page);
      if (basename(file) === "README.md") continue;
      try {
        if (add(old, records, file, readOldFile(old.root, page))) continue;
        old.unmapped.push({ file, message: "This record is of no known task." });
      } catch (error) {
        old.unmapped.push({ file, message: errorMessage(error) });
      }
    }
    // Logs and folders of evidence stay put: nothing will write there, and git may be told to ignore them by path.
    for (const file of others) {
      const task = old.owner(basename(file));
      if (task) task.records.push(file);
      else old.unmapped.push({ file, message: "This is of no known task." });
    }
  }
  return records;
}
