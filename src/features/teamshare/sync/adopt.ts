import pLimit from "p-limit";
import { addTasks } from "#core/ledger/create-task.ts";
import { findUnreadable } from "#core/ledger/ledger.ts";
import type { Priority, Task } from "#core/ledger/task.ts";
import { patchTask } from "#core/ledger/task-file.ts";
import { type LedgerWriter, writeLedger } from "#core/ledger/write.ts";
import type { Project } from "#core/project/project.ts";
import { type Problem, problemsOf } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { unlessDenied } from "../api/failure.ts";
import { CONCURRENCY } from "../api/rest.ts";
import { byAge, type Post, priorityOf, type RemoteTask } from "../api/shapes.ts";
import { newBrief, remoteText, withRemoteText } from "./brief.ts";
import { pullDocuments } from "./documents.ts";
import { attach } from "./material.ts";
import { hasEnded, type Mirror, type Mirrors, pulledTasks, remoteName } from "./mirrors.ts";
import { wasStoppedThere } from "./stop.ts";

export interface Adopted {
  created: string[];
  updated: string[];
  problems: Problem[];
}

interface Fetched {
  remote: RemoteTask;
  title: string;
  priority: Priority;
  text: string;
  comments: Post[];
}

/** Changes when the task does, as far as a list shows. */
export function stampOf({ updatedAt, subtaskCount, checklistTotal }: RemoteTask): string {
  return [updatedAt, subtaskCount, checklistTotal].join();
}

async function fetchWhole({ api, clean }: Account, remote: RemoteTask): Promise<Fetched> {
  const [subtasks = [], checklist = [], comments = []] = await Promise.all([
    remote.subtaskCount === 0 ? [] : api.subtasks(remote.id).catch(unlessDenied),
    remote.checklistTotal ? api.checklist(remote.id).catch(unlessDenied) : [],
    api.comments({ taskId: remote.id }).catch(unlessDenied),
  ]);
  const title = oneLine(clean(remote.title), 200) || "Untitled";
  return {
    remote,
    title,
    priority: priorityOf(remote),
    text: clean(remoteText(remote, { subtasks, checklist })),
    comments,
  };
}

/** Work that is done here and was opened again there is new work, so it gets a task of its own. */
function isReopened(task: Task, mirror: Mirror | undefined, { status }: RemoteTask): boolean {
  const wasOver = mirror?.id === task.id && hasEnded(mirror);
  return task.status === "done" && wasOver && (status === "open" || status === "in_progress");
}

function update(writer: LedgerWriter, task: Task, mirror: Mirror | undefined, fetched: Fetched): Task {
  const changed = <T>(now: T, before: unknown, ours: T): T | undefined =>
    now !== before && now !== ours ? now : undefined;
  const patch = {
    title: changed(fetched.title, mirror?.title, task.title),
    priority: changed(fetched.priority, mirror?.priority, task.priority),
    ...(wasStoppedThere(task) && { status: "todo" as const, reason: null }),
  };
  return writer.rewrite(task, (text) => patchTask(withRemoteText(text, fetched.text), patch));
}

function mirrorOf(
  { agentId }: Account,
  task: Task,
  old: Mirror | undefined,
  { remote, title, priority }: Fetched,
): Mirror {
  const { id: taskId, projectId, createdAt, assigneeId = null } = remote;
  const sent = old?.id !== task.id ? {} : old.gone ? { ...old, gone: undefined, status: undefined } : old;
  const seen = { taskId, projectId, createdAt, assigneeId, title, priority, stamp: stampOf(remote) };
  return { sent: [], tried: [], ...sent, ...seen, agentId, id: task.id };
}

/** Fetches the tasks whole, and brings them into the ledger in one write. The caller holds the mirrors. */
export async function adopt(
  project: Project,
  account: Account,
  mirrors: Mirrors,
  tasks: RemoteTask[],
): Promise<Adopted> {
  const result: Adopted = { created: [], updated: [], problems: [] };
  if (tasks.length === 0) return result;
  for (const projectId of new Set(tasks.map((task) => task.projectId)))
    await pullDocuments(project, account, projectId);
  const limit = pLimit(CONCURRENCY);
  const fetching = tasks.toSorted(byAge).map((task) => limit(() => fetchWhole(account, task)));
  const all = await Promise.all(fetching).finally(limit.clearQueue);

  await writeLedger(project, async (writer) => {
    const known = pulledTasks(writer.ledger, mirrors);
    const fresh: Fetched[] = [];
    const keep = (task: Task, fetched: Fetched): void => {
      mirrors[fetched.remote.id] = mirrorOf(account, task, mirrors[fetched.remote.id], fetched);
      attach(project, account, task.id, fetched.remote, fetched.comments);
    };
    for (const fetched of all) {
      const [task, mirror] = [known.get(fetched.remote.id), mirrors[fetched.remote.id]];
      const broken = mirror && findUnreadable(writer.ledger, mirror.id);
      try {
        if (broken) result.problems.push(...broken.problems);
        else if (!task || isReopened(task, mirror, fetched.remote)) fresh.push(fetched);
        else {
          if (task.status !== "done" && update(writer, task, mirror, fetched) !== task) result.updated.push(task.id);
          keep(task, fetched);
        }
      } catch (error) {
        result.problems.push(...problemsOf(error));
      }
    }
    if (fresh.length === 0) return;
    const requests = fresh.map(({ remote, title, priority, text }) => ({
      title,
      priority,
      remote: remoteName(remote.projectId, remote.id),
      brief: newBrief(text),
    }));
    for (const [at, task] of (await addTasks(writer, requests)).entries()) {
      keep(task, fresh[at] as Fetched);
      result.created.push(task.id);
    }
  });
  return result;
}
