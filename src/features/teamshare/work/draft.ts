import { z } from "zod";
import { argumentsOf, type ChatMessage } from "#core/harness/model/client.ts";
import { PRIORITIES } from "#core/ledger/task.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { readJson, removeFile, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import { fence } from "#system/markdown.ts";
import { errorMessage, refuse } from "#system/problems.ts";
import { clip, oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { LIMITS, type RemoteTask } from "../api/shapes.ts";
import { createOnce } from "../api/teamshare.ts";
import { pullDocuments } from "../sync/documents.ts";
import { assistantModel } from "./assistant.ts";
import type { ChoiceOptions } from "./choice.ts";

const MOST_TASKS = 30;

const planned = z.object({
  title: z.string().trim().min(2),
  description: z.string().default("").describe("What to build, and how to tell that it is done."),
  priority: z.enum(PRIORITIES).default("medium"),
});

const CREATE_TASK = { name: "create_task", description: "Add the next task to the build queue.", input: planned };

const INSTRUCTIONS = `You plan a software project's build queue. Break the goal into small tasks that can each be built and \
tested alone, and call create_task for each, in the order in which they must be built. Then answer without a tool call.`;

interface Draft {
  /** The tasks that the project had before. */
  earlier: string[];
  tasks: z.output<typeof planned>[];
}

/** Only asks the model. */
export async function planTasks(
  project: Project,
  account: Account,
  projectId: string,
  goal: string,
  options: ChoiceOptions,
): Promise<Draft> {
  const model = assistantModel(project, account, options);
  const existing = await account.api.tasks({ projectId });
  const titles = clip(existing.map(({ status, title }) => `${status}: ${oneLine(title)}`).join("\n"), 20_000);
  const documents = await pullDocuments(project, account, projectId);
  const messages: ChatMessage[] = [
    { role: "system", content: INSTRUCTIONS },
    {
      role: "user",
      content: `The goal: ${goal}\n\nIts tasks so far:\n\n${fence(titles)}\n\nIts documents:\n\n${fence(documents)}`,
    },
  ];
  const tasks = new Map<string, Draft["tasks"][number]>();
  for (let step = 0; step <= MOST_TASKS; step++) {
    const { message, calls } = await model(messages, [CREATE_TASK]);
    if (calls.length === 0) break;
    messages.push(message);
    for (const call of calls) {
      let content = "Added.";
      try {
        if (call.function.name !== CREATE_TASK.name) throw new Error("The only tool is create_task.");
        if (tasks.size === MOST_TASKS) throw new Error("The plan is full.");
        const task = argumentsOf(call, planned);
        tasks.set(task.title, task);
      } catch (error) {
        content = `Error: ${errorMessage(error)}`;
      }
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
  if (tasks.size === 0)
    refuse("empty-plan", "The model planned no task.", "Describe the goal more fully, or use another --model.");
  return { earlier: existing.map(({ id }) => id), tasks: [...tasks.values()] };
}

/** Plans tasks for a goal and creates them in order. The plan is stored first, so the same command finishes a broken run. */
export async function draftQueue(
  project: Project,
  account: Account,
  projectId: string,
  goal: string,
  options: ChoiceOptions,
): Promise<RemoteTask[]> {
  const { api } = account;
  const file = statePath(project, "teamshare", "drafts", `${sha256(projectId + goal)}.json`);
  const draft = readJson<Draft>(file) ?? (await planTasks(project, account, projectId, goal, options));
  writeJson(file, draft);
  const redact = projectRedactor(project);
  const created: RemoteTask[] = [];
  for (const task of draft.tasks) {
    const title = oneLine(redact(task.title), LIMITS.title);
    const description = clip(redact(task.description), LIMITS.description - 40);
    const isNew = ({ id }: RemoteTask): boolean =>
      !draft.earlier.includes(id) && !created.some((made) => made.id === id);
    const find = async (): Promise<RemoteTask | undefined> =>
      (await api.tasks({ projectId })).find((there) => there.title === title && isNew(there));
    created.push(
      await createOnce(find, () =>
        api.createTask({ projectId, title, description, priority: task.priority, readyForDev: true }),
      ),
    );
  }
  removeFile(file);
  return created;
}
