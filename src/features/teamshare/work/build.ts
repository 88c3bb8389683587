import { setTimeout as delay } from "node:timers/promises";
import { findTask, readLedger } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import { timerMs } from "#system/time.ts";
import type { Account } from "../account.ts";
import { type BuildQueue, isFinished } from "../api/shapes.ts";
import { pollMs, readSettings } from "../settings.ts";
import { readMirrors } from "../sync/mirrors.ts";
import { refreshTask } from "../sync/pull.ts";
import { push } from "../sync/push.ts";
import { wasStoppedThere } from "../sync/stop.ts";
import { waitsForPerson } from "./next-task.ts";
import { type RunOptions, runTask, type Worked } from "./run-task.ts";

export interface BuildOptions extends RunOptions {
  once?: boolean;
  /** With `ask`, a task that needs a person is waited for. */
  onFail: "ask" | "stop";
  blockedWaitMs: number;
}

export type QueueEntry = BuildQueue["pending"][number] & { blocked: boolean };

export interface Built {
  worked: Worked[];
  /** The task at which the queue stands still. */
  stoppedAt?: QueueEntry;
}

/** What is left to build, in order. */
export async function readQueue({ api }: Account, projectId: string): Promise<QueueEntry[]> {
  const { pending, blocked } = await api.buildQueue(projectId);
  return [
    ...pending.map((entry) => ({ ...entry, blocked: false })),
    ...blocked.map((entry) => ({ ...entry, blocked: true })),
  ]
    .filter(({ task }) => !isFinished(task))
    .sort((a, b) => a.position - b.position);
}

/**
 * A task that a build began comes first until it has landed, also where TeamShare takes it off the queue while it is in
 * review. Then comes the first that is ready. One that waits for someone else's question is passed over.
 */
async function whoseTurn(
  project: Project,
  { agentId, userId }: Account,
  projectId: string,
  queue: QueueEntry[],
): Promise<QueueEntry | undefined> {
  const ledger = await readLedger(project);
  const mirrors = readMirrors(project);
  for (const mirror of Object.values(mirrors)) {
    const task =
      mirror.queued && mirror.agentId === agentId && mirror.projectId === projectId && findTask(ledger, mirror.id);
    if (task && isOpen(task) && task.status !== "todo") {
      return {
        task: { id: mirror.taskId, title: task.title, status: mirror.status ?? "open" },
        position: 1,
        blocked: false,
      };
    }
  }
  const left = queue.filter(({ task: { id, status, assigneeId } }) => {
    const mirror = mirrors[id];
    if (mirror?.gone) return assigneeId === userId;
    const isDoneHere = mirror && mirror.status !== "resolved" && findTask(ledger, mirror.id)?.status === "done";
    return status !== "in_review" && !isDoneHere;
  });
  return left.find(({ blocked }) => !blocked) ?? left[0];
}

/** Works the queue one task at a time. A later task never starts while one that we began has not landed. */
export async function build(
  project: Project,
  account: Account,
  projectId: string,
  options: BuildOptions,
): Promise<Built> {
  const worked = new Map<string, Worked>();
  let deadline: number | undefined;
  const built = (stoppedAt?: QueueEntry): Built => ({ worked: [...worked.values()], stoppedAt });
  for (;;) {
    // A task may have been landed by hand meanwhile.
    await push(project, account);
    const queue = (await readQueue(account, projectId)).filter(
      ({ task }) => worked.get(task.id)?.task.status !== "done",
    );
    const next = await whoseTurn(project, account, projectId, queue);
    if (!next) return built();
    if (!next.blocked && !(await waitsForPerson(account, project, next.task.id))) {
      const result = await runTask(account, next.task.id, { ...options, queued: true });
      worked.set(next.task.id, result);
      const { status } = result.task;
      deadline = undefined;
      if (status === "done" || wasStoppedThere(result.task)) {
        if (options.once) return built();
        continue;
      }
      // What no reply can mend, such as a missing harness, would only fail again.
      if (!(await waitsForPerson(account, project, next.task.id))) return built(next);
    }
    if (options.onFail === "stop") return built(next);
    if (deadline === undefined) options.observer.notice(`"${next.task.title}" waits for a person.`);
    deadline ??= Date.now() + options.blockedWaitMs;
    if (Date.now() >= deadline) return built(next);
    await delay(timerMs(Math.min(pollMs(readSettings()), deadline - Date.now())));
    await refreshTask(project, account, next.task.id);
  }
}
