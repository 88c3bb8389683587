import { settle } from "#core/crew/settle.ts";
import { findTask } from "#core/ledger/ledger.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import type { Message } from "#core/mail/mailbox.ts";
import { openQuestions } from "#core/mail/send.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { type Problem, Refusal } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { isOutage } from "../api/failure.ts";
import { flatten, type Item, LIMITS } from "../api/shapes.ts";
import { createOnce } from "../api/teamshare.ts";
import { type Step, sameTitle } from "../subtasks.ts";
import { postRemark, takeAnswer } from "./comments.ts";
import { taskIfThere } from "./lookup.ts";
import { type Held, type Mirror, type Mirrors, withMirrors } from "./mirrors.ts";
import { type Outgoing, outgoingOf, type Update } from "./outgoing.ts";
import { moveStatus } from "./status.ts";
import { stopHere, whyGone } from "./stop.ts";

export interface Pushed {
  sent: number;
  answers: number;
  /** Updates that stay queued. */
  waiting: number;
  problems: Problem[];
}

export interface PushOptions {
  /** Only this TeamShare task. */
  taskId?: string;
  /** Also looks for answers to our questions. */
  listen?: boolean;
}

interface Turn extends PushOptions {
  project: Project;
  account: Account;
  mirrors: Mirrors;
  save: () => void;
  result: Pushed;
  questions: Message[];
}

async function unsent(
  project: Project,
  task: Task,
  mirror: Mirror,
  questions: Message[],
): Promise<Outgoing & { asked: Update[] }> {
  const { status, updates } = await outgoingOf(project, task, mirror, questions);
  const isSent = ({ key }: Update): boolean => mirror.sent.includes(key);
  return {
    status: status === mirror.status ? undefined : status,
    updates: updates.filter((update) => !isSent(update)),
    asked: updates.filter((update) => "asks" in update && isSent(update) && mirror.reply?.to !== update.key),
  };
}

async function sendStep({ api }: Account, taskId: string, { title, done }: Step): Promise<void> {
  const fitted = oneLine(title, LIMITS.title);
  const find = async (): Promise<Item | undefined> => {
    const alike = flatten(await api.subtasks(taskId)).filter((there) =>
      [title, fitted].some((ours) => sameTitle(there.title, ours)),
    );
    return alike.find((there) => Boolean(there.done) !== done) ?? alike[0];
  };
  const subtask = await createOnce(find, () => api.createSubtask(taskId, fitted));
  if (Boolean(subtask.done) !== done) await api.tickSubtask(taskId, subtask.id, done);
}

/** One refused update holds up no other. An outage holds up all, and keeps their order. */
async function attempt({ result }: Turn, send: () => Promise<void>): Promise<void> {
  try {
    await send();
    result.sent++;
    result.waiting--;
  } catch (error) {
    if (!(error instanceof Refusal) || isOutage(error)) throw error;
    result.problems.push(...error.problems);
  }
}

async function sendAll(turn: Turn, task: Task, mirror: Mirror, { status, updates }: Outgoing): Promise<void> {
  const { project, account, save } = turn;
  const remote = await taskIfThere(account, mirror.taskId);
  // After a revert, a task that we resolved ourselves is ours to open again.
  const ownEnding = remote?.status === "resolved" && (mirror.status === "resolved" || status === "resolved");
  const why = ownEnding ? undefined : whyGone(account, mirror, remote);
  if (!remote || (why && task.status !== "done")) {
    await stopHere(project, turn.mirrors, new Map([[task.id, why as string]]));
    mirror.gone = true;
    turn.result.waiting -= updates.length + Number(Boolean(status));
    return;
  }
  const move = (to: string): Promise<void> =>
    attempt(turn, async () => {
      // What has landed is told even so, but a person's decision about the task stands.
      if (!why) await moveStatus(account.api, remote.id, remote.status, to);
      mirror.status = why ? undefined : to;
      mirror.gone = Boolean(why) || undefined;
      save();
    });
  const redact = projectRedactor(project);
  // The evidence is there before the status that it is evidence for.
  if (status === "in_progress") await move(status);
  for (const update of updates) {
    await attempt(turn, async () => {
      if ("step" in update) await sendStep(account, remote.id, { ...update.step, title: redact(update.step.title) });
      else await postRemark(account, mirror, update.key, { ...update, text: redact(update.text) }, save);
      mirror.sent.push(update.key);
      save();
    });
  }
  if (status && status !== "in_progress") await move(status);
}

async function pushTask(
  turn: Turn,
  task: Task,
  mirror: Mirror,
  outgoing: Outgoing & { asked: Update[] },
): Promise<void> {
  const { project, account, result } = turn;
  const problems = result.problems.length;
  if (outgoing.status || outgoing.updates.length > 0) await sendAll(turn, task, mirror, outgoing);
  if (!isOpen(task) && result.problems.length === problems) mirror.settled = task.status;
  if (!turn.listen || outgoing.asked.length === 0 || mirror.gone) return;
  const comments = await account.api.comments({ taskId: mirror.taskId });
  for (const question of outgoing.asked) {
    if ("text" in question && (await takeAnswer(project, account, mirror, question, comments))) result.answers++;
  }
}

/** Sends what the ledger has and TeamShare lacks. What fails now is still lacking next time, so nothing is lost. */
export async function push(project: Project, account: Account, options: PushOptions = {}): Promise<Pushed> {
  await settle(project);
  const sendWhatWaits = async ({ mirrors, ledger, save }: Held): Promise<Pushed> => {
    const result: Pushed = { sent: 0, answers: 0, waiting: 0, problems: [] };
    const turn: Turn = { ...options, project, account, mirrors, save, result, questions: openQuestions(project) };
    let out = false;
    for (const mirror of Object.values(mirrors)) {
      const task = findTask(ledger, mirror.id);
      const meant = mirror.agentId === account.agentId && (options.taskId ?? mirror.taskId) === mirror.taskId;
      if (!meant || !task?.remote?.endsWith(mirror.taskId) || mirror.gone || mirror.settled === task.status) continue;
      mirror.settled = undefined;
      try {
        const outgoing = await unsent(project, task, mirror, turn.questions);
        result.waiting += outgoing.updates.length + Number(Boolean(outgoing.status));
        if (!out) await pushTask(turn, task, mirror, outgoing);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        result.problems.push(...error.problems);
        out = isOutage(error);
      }
    }
    return result;
  };
  return withMirrors(project, sendWhatWaits, options.taskId);
}
