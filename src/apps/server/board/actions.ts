import { z } from "zod";
import { changeTask } from "#core/crew/change-task.ts";
import { closeTask } from "#core/crew/close.ts";
import { dispatch } from "#core/crew/dispatch.ts";
import { resume } from "#core/crew/resume.ts";
import { goOnAfter, rework } from "#core/crew/rework.ts";
import { settle } from "#core/crew/settle.ts";
import { stopSeat } from "#core/crew/stop.ts";
import { createTask } from "#core/ledger/create-task.ts";
import { recordDecision } from "#core/ledger/decisions.ts";
import { PRIORITIES } from "#core/ledger/task.ts";
import { writeContext } from "#core/mail/context.ts";
import { markReadById } from "#core/mail/inbox.ts";
import { addNote } from "#core/mail/notes.ts";
import { send } from "#core/mail/send.ts";
import { setStandby } from "#core/overview/engine-state.ts";
import type { Project } from "#core/project/project.ts";
import { approveTask } from "#core/review/approve.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import { runAsChild } from "../../hub/child-command.ts";
import { uploadPath } from "./attachments.ts";
import type { ActionName, Actions } from "./contract.ts";
import { flag, type Handler, type Handlers, list, optional, parseInput, text } from "./handler.ts";
import { HUB_ACTIONS } from "./hub-actions.ts";
import { startJob } from "./jobs.ts";
import { placedNews, saveTask } from "./task-actions.ts";

const id = text;
const editable = z
  .strictObject({
    title: text,
    priority: z.enum(PRIORITIES),
    agent: text.nullable(),
    labels: list,
    deps: list,
    scope: list,
    mayChange: list,
  })
  .partial();

/** A pulse that was the server's own child would end with the `team down` of whichever project is served. */
async function apart(project: Project, ...command: string[]): Promise<void> {
  refuseAny((await runAsChild(project, command)).problems ?? []);
}

const ACTIONS: Handlers<Actions> = {
  ...HUB_ACTIONS,
  create: {
    takes: { set: editable, brief: optional, accept: optional },
    run: async (project, { set, brief, accept }) => ({
      task: await createTask(project, {
        ...set,
        brief: brief?.trim() ? `${brief.trimEnd()}\n` : undefined,
        accept: accept?.trim() ? [accept.trim()] : [],
      }),
    }),
  },
  edit: {
    takes: { id, set: editable.optional(), brief: z.object({ was: text, now: text }).optional() },
    run: async (project, input) => ({ task: await saveTask(project, input) }),
  },
  setAside: {
    takes: { id, status: z.enum(["todo", "blocked", "dropped"]), reason: optional },
    run: async (project, { id, status, reason }) => ({
      task: await changeTask(project, id, { set: { status, reason: reason?.trim() || undefined } }),
    }),
  },
  close: {
    takes: { id, reason: text },
    run: (project, { id, reason }) => closeTask(project, id, reason),
  },
  note: { takes: { id, text }, run: (project, { id, text }) => addNote(project, id, text) },
  dispatch: {
    takes: { id, queue: flag.optional() },
    run: async (project, request) => placedNews(await dispatch(project, request)),
  },
  rework: {
    takes: { id, text: optional },
    run: async (project, { id, text }) => placedNews(await rework(project, { id, text: text?.trim() || undefined })),
  },
  approve: {
    takes: { id, reason: text, commit: optional },
    run: async (project, { id, reason, commit }) => ({ review: await approveTask(project, id, reason, commit) }),
  },
  job: {
    takes: { kind: z.enum(["review", "merge", "revert"]), id, commit: text.regex(/^\w+$/).optional() },
    run: async (project, request) => ({ job: (await startJob(project, request)).id }),
  },
  say: {
    takes: {
      to: text,
      text,
      replyTo: optional,
      via: optional,
      attachments: z.array(z.object({ upload: text, name: text })).optional(),
    },
    run: async (project, { attachments: uploads = [], ...draft }) => {
      const attachments = uploads.length > 0 ? uploads.map((upload) => uploadPath(project, upload)) : undefined;
      const text = attachments && !draft.text.trim() ? "See the attachment." : draft.text;
      const sent = await send(project, { via: "chat", ...draft, text, attachments });
      for (const { message } of sent) await goOnAfter(project, message);
      return { sent };
    },
  },
  markRead: { takes: { ids: list }, run: (project, { ids }) => markReadById(project, ids) },
  startPm: { takes: {}, run: (project) => apart(project, "up", "--in-chat") },
  stop: { takes: { seat: text }, run: (project, { seat }) => stopSeat(project, seat) },
  resume: {
    takes: { name: text },
    run: async (project, { name }) => refuseAny((await resume(project, name)).problems),
  },
  standby: { takes: { on: flag }, run: (project, { on }) => ({ changed: setStandby(project, on) }) },
  pulse: { takes: { on: flag }, run: (project, { on }) => apart(project, on ? "pulse up" : "pulse down") },
  decide: { takes: { text, why: text }, run: (project, { text, why }) => recordDecision(project, text, why) },
  writeNote: { takes: { key: text, text }, run: (project, { key, text }) => writeContext(project, key, text) },
};

/** These work even while the ledger cannot be written. */
const WITHOUT_LEDGER = ["say", "markRead", "writeNote", "stop", ...Object.keys(HUB_ACTIONS)];

export async function runAction(project: Project, name: string, body: unknown): Promise<object> {
  if (!Object.hasOwn(ACTIONS, name)) {
    refuse("unknown-action", `There is no action ${name}.`, `The actions are: ${Object.keys(ACTIONS).join(", ")}.`);
  }
  const { takes, run } = ACTIONS[name as ActionName] as unknown as Handler<Record<string, unknown>, unknown>;
  const data = parseInput(takes, body);
  if (!WITHOUT_LEDGER.includes(name)) await settle(project);
  return { ...((await run(project, data)) as object) };
}
