import { changedSince } from "#system/files.ts";
import { checkNotDisguised, hasFrontMatter, joinFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import type { Attempt } from "#system/ids.ts";
import { fence } from "#system/markdown.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { checkSize, oneLine } from "#system/text.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { rememberIds } from "./id-log.ts";
import { findTask, findUnreadable } from "./ledger.ts";
import { checkTaskChange, tidyPatch } from "./patch-rules.ts";
import { completeTask, type Task, type TaskPatch } from "./task.ts";
import { parseDraft, parseTask, patchTask } from "./task-file.ts";
import { ID_RULE, idKey, isTaskId, sameId, sluggedName } from "./task-id.ts";
import { nextId, reservedIds } from "./used-ids.ts";
import { type LedgerWriter, writeLedger } from "./write.ts";

export interface NewTask extends TaskPatch {
  id?: string;
  /** Markdown, with or without front matter. The other fields given here win over its own. */
  brief?: string;
  /** Where the brief comes from, for messages. */
  briefSource?: string;
  accept?: string[];
  attempt?: Attempt;
}

function blankBrief(accept: string[]): string {
  const acceptance = fence(accept.join("\n") || "# Commands that fail now, and pass once the task is done.", "sh");
  return `\n## Context\n\n## Deliverables\n\n## Boundaries\n\n## Acceptance\n\n${acceptance}\n`;
}

async function draftText({ brief, accept = [] }: NewTask): Promise<string> {
  if (brief === undefined) return `---\n---\n${blankBrief(accept)}`;
  checkSize("brief", Buffer.byteLength(brief));
  const text = brief.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  checkNotDisguised(text);
  const parts = splitFrontMatter(hasFrontMatter(text) ? text : `---\n---\n\n${text}`);
  if (accept.length > 0) parts.body = (await import("./acceptance.ts")).addAcceptance(parts.body, accept);
  return joinFrontMatter(parts);
}

/** Past the first fence, a line that starts with # may be a shell comment. */
function firstHeading(draft: string): string | undefined {
  const [prose = ""] = splitFrontMatter(draft).body.split(/^\s*(?:```|~~~)/m, 1);
  return /^# (.+)/m.exec(prose)?.[1];
}

function checkNewId({ ledger }: LedgerWriter, used: Set<string>, id: string): void {
  if (!isTaskId(id)) refuse("invalid-id", `${id} is not a valid id.`, ID_RULE);
  const holder = findTask(ledger, id)?.file ?? findUnreadable(ledger, id)?.problems[0]?.file;
  if (!holder && !used.has(idKey(id))) return;
  const message = holder
    ? `${id} is taken by ${holder}.`
    : `${id} was the id of an earlier task, and ids are never reused.`;
  refuse("id-taken", message, `Choose another id, or leave it out to get ${nextId(ledger, used)}.`);
}

/** The task that this request made before it was killed. */
function madeBefore({ project, ledger }: LedgerWriter, title: string, { id, attempt }: NewTask): Task | undefined {
  const since = attempt?.killedSince;
  if (since === undefined) return undefined;
  const alike = ledger.tasks.filter((task) => task.title === title && sameId(task.id, id ?? task.id));
  return alike.findLast(({ file }) => changedSince(ledgerPath(project, file), since));
}

/** Adds tasks within a write that is under way. */
export async function addTasks(writer: LedgerWriter, requests: NewTask[]): Promise<Task[]> {
  const { project } = writer;
  const used = await reservedIds(project, writer.ledger);
  const tasks: Task[] = [];
  let latest: string | undefined;
  for (const request of requests) {
    const known = writer.ledger;
    const source = request.briefSource ?? "the brief";
    const draft = await draftText(request);
    const written = parseDraft(draft, source);
    const given = request.id ?? written.id;
    const id = given ?? nextId(known, used, latest);
    latest = given ? undefined : id;
    const title = request.title ?? written.title ?? firstHeading(draft);
    if (!oneLine(title ?? "")) refuse(USAGE, "A task needs a title.", 'Give one: team task --title "…"');
    const made = madeBefore(writer, oneLine(title ?? ""), request);
    if (made) {
      tasks.push(made);
      continue;
    }
    checkNewId(writer, used, id);
    const patch = { ...request, title, status: request.status ?? written.status ?? "todo" };
    const text = patchTask(draft, { ...tidyPatch(project, known, patch), id });
    const fields = parseTask(text, source);
    checkTaskChange(project, known, undefined, completeTask(fields, source));
    const task = writer.create(`${sluggedName(fields)}.md`, text);
    rememberIds(project, [id]);
    used.add(idKey(id));
    tasks.push(task);
  }
  return tasks;
}

export async function createTask(project: Project, request: NewTask): Promise<Task> {
  authorize(project, "plan");
  const [task] = await writeLedger(project, (writer) => addTasks(writer, [request]));
  return task as Task;
}
