import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { createTask } from "#core/ledger/create-task.ts";
import { readTask } from "#core/ledger/ledger.ts";
import type { Review } from "#core/ledger/reviews.ts";
import { PRIORITIES } from "#core/ledger/task.ts";
import { send } from "#core/mail/send.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import { AUTOMATION, requireSeat } from "#core/project/seats.ts";
import { problemsOf } from "#system/problems.ts";
import { runAsChild } from "../child-command.ts";
import { type Call, type HubTool, tool } from "./tool.ts";
import { shownReview } from "./views.ts";

/** Under the 60 seconds that most clients give a call. */
const PATIENCE_MS = 45_000;

const words = z.array(z.string()).optional();

/** A command's JSON, with reviews cut down to their gist and nothing of this machine in it. */
async function outcomeOf({ project }: Call, args: string[]): Promise<object> {
  const document = await runAsChild(project, args).catch((error) => ({ ok: false, problems: problemsOf(error) }));
  const redact = projectRedactor(project);
  return JSON.parse(JSON.stringify(document), (_key, value) => {
    if (typeof value === "string") return redact(value);
    return value?.commandsHash === undefined ? value : shownReview(value as Review);
  });
}

/** Gives a command's outcome. If the caller cannot wait for it, the command goes on and the outcome comes by mail. */
async function runLong(call: Call, ...args: string[]): Promise<object> {
  const { project, signal } = call;
  const outcome = outcomeOf(call, args);
  const patience = delay(PATIENCE_MS, undefined, { signal, ref: false }).catch(() => undefined);
  const early = await Promise.race([outcome, patience]);
  if (early) return early;
  const text = (result: object): string => `The ${args.join(" ")} has ended: ${JSON.stringify(result)}`;
  outcome
    .then((result) => send({ ...project, actor: AUTOMATION }, { to: project.actor.name, text: text(result) }))
    .catch(() => project.observer.notice(`The outcome of ${args.join(" ")} could not be mailed.`));
  return { running: true, note: "It is still running. Its outcome will come as a message: call hub_wait." };
}

/** The ledger's own spelling of an id, which cannot pass for an option. */
async function idOf({ project }: Call, typed: string): Promise<string> {
  return (await readTask(project, typed)).id;
}

export const LEAD_TOOLS: HubTool[] = [
  tool("hub_task_create", {
    description: "Add a task.",
    input: {
      title: z.string(),
      brief: z.string().optional().describe("Markdown: context, deliverables, boundaries"),
      accept: words.describe("shell commands that fail now and must pass once it is done"),
      priority: z.enum(PRIORITIES).optional(),
      agent: z.string().optional(),
      deps: words,
      labels: words,
      scope: words.describe("globs of the files that it may change"),
    },
    right: "plan",
    run: async ({ project }, input) => ({ task: await createTask(project, input) }),
  }),

  tool("hub_task_dispatch", {
    description: "Start a task on a free worker, or on the seat named. A guest gets it by mail.",
    input: { id: z.string(), seat: z.string().optional() },
    right: "dispatch",
    run: async (call, { id, seat }) =>
      runLong(call, "dispatch", ...(seat ? [requireSeat(call.project, seat)] : []), await idOf(call, id)),
  }),

  tool("hub_task_review", {
    description: "Run the gates and a reported task's acceptance on an independent checkout, and give the verdict.",
    input: { id: z.string() },
    right: "review",
    run: async (call, { id }) => runLong(call, "review", await idOf(call, id)),
  }),

  tool("hub_task_merge", {
    description: "Land a reported task if it passes its review.",
    input: { id: z.string() },
    right: "land",
    run: async (call, { id }) => runLong(call, "merge", await idOf(call, id)),
  }),
];
