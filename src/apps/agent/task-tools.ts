import { z } from "zod";
import { readBrief } from "#core/ledger/brief.ts";
import { createTask } from "#core/ledger/create-task.ts";
import { readLedger } from "#core/ledger/ledger.ts";
import { readThread } from "#core/ledger/threads.ts";
import { addNote } from "#core/mail/notes.ts";
import { send } from "#core/mail/send.ts";
import type { Project } from "#core/project/project.ts";
import { may } from "#core/project/rights.ts";
import { addStep, listSteps, ownTask, stepLines, tickStep } from "#features/teamshare/subtasks.ts";
import { type StoredDocument, storedDocuments } from "#features/teamshare/sync/documents.ts";
import { parseRemote } from "#features/teamshare/sync/mirrors.ts";
import { gitOptional } from "#system/git.ts";
import { type Tool, tool, type Workplace } from "./tool.ts";

const id = z.string().optional().describe("A task's id. Without it, your own task.");
const none = z.object({});

async function documentsOf(project: Project): Promise<StoredDocument[]> {
  const source = project.actor.task ? parseRemote(await ownTask(project)) : undefined;
  return source ? storedDocuments(project, source.projectId) : [];
}

async function search({ query }: { query: string }, { project, cwd }: Workplace): Promise<string> {
  const holds = (text: string): boolean => text.toLowerCase().includes(query.toLowerCase());
  const tasks = (await readLedger(project)).tasks.filter(({ title }) => holds(title));
  const documents = (await documentsOf(project)).filter(({ name, text }) => holds(name) || holds(text));
  return (
    [
      ...tasks.map((task) => `task ${task.id}: ${task.title}`),
      ...documents.map((document) => `document ${document.id}: ${document.name}`),
      await gitOptional(cwd, ["grep", "-I", "-n", "-i", "-F", "--untracked", "-e", query]),
    ]
      .filter(Boolean)
      .join("\n") || "Nothing found."
  );
}

async function proposeTask(
  { title, description }: { title: string; description: string },
  { project }: Workplace,
): Promise<string> {
  if (may(project, "plan"))
    return `Created ${(await createTask(project, { title, brief: description || undefined })).id}.`;
  await send(project, { to: "pm", text: `I propose a task: ${title}\n\n${description}` });
  return "A worker creates no tasks, so it went to the PM as a proposal.";
}

export const TASK_TOOLS: Tool[] = [
  tool("get_task", "Read a task's brief and thread.", z.object({ id }), async (input, { project }) => {
    const task = await ownTask(project, input.id);
    const thread = readThread(project, task.id).map(({ from, kind, text }) => `${from}, ${kind}: ${text}`);
    return [`${task.id} (${task.status}): ${task.title}`, readBrief(project, task), ...thread].join("\n\n");
  }),
  tool(
    "list_tasks",
    "List the project's tasks.",
    none,
    async (_, { project }) =>
      (await readLedger(project)).tasks
        .map((task) => `${task.id} ${task.status} ${task.priority} ${task.title}`)
        .join("\n") || "No tasks.",
  ),
  tool(
    "create_task",
    "Propose a task for work that is outside yours.",
    z.object({ title: z.string(), description: z.string().default("") }),
    proposeTask,
  ),
  tool(
    "add_comment",
    "Add a note to a task, such as a milestone.",
    z.object({ body: z.string(), id }),
    async (input, { project }) => {
      await addNote(project, (await ownTask(project, input.id)).id, input.body);
      return "Added.";
    },
  ),
  tool(
    "list_documents",
    "List the documents that came with the task.",
    none,
    async (_, { project }) =>
      (await documentsOf(project)).map((document) => `${document.id} ${document.name}`).join("\n") || "No documents.",
  ),
  tool(
    "read_document",
    "Read one of those documents.",
    z.object({ id: z.string() }),
    async (input, { project }) =>
      (await documentsOf(project)).find((document) => [document.id, document.name].includes(input.id))?.text ??
      "There is no such document. See list_documents.",
  ),
  tool(
    "search",
    "Find a text in the worktree's files, task titles and documents.",
    z.object({ query: z.string().min(1) }),
    search,
  ),
];

export const SUBTASK_TOOLS: Tool[] = [
  tool("list_subtasks", "List your task's subtasks.", none, async (_, { project }) =>
    stepLines(listSteps(project, await ownTask(project))),
  ),
  tool(
    "create_subtask",
    "Add a subtask to your task.",
    z.object({ title: z.string() }),
    async ({ title }, { project }) => stepLines(await addStep(project, await ownTask(project), title)),
  ),
  tool(
    "update_subtask",
    "Tick a subtask off.",
    z.object({ id: z.coerce.string().describe("Its number or its title."), done: z.boolean().default(true) }),
    async (input, { project }) => stepLines(await tickStep(project, await ownTask(project), input.id, input.done)),
  ),
];
