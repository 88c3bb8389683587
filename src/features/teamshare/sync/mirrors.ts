import { findTask, type Ledger, ledgerOf, readLedger, readTask } from "#core/ledger/ledger.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import { lockPath, type Project, statePath } from "#core/project/project.ts";
import { readJson, writeJson } from "#system/files.ts";
import { withLock } from "#system/lock.ts";

/** What was last seen of a TeamShare task, and what was last sent to it. The ledger less this is the outgoing queue. */
export interface Mirror {
  taskId: string;
  projectId: string;
  agentId: string;
  /** The ledger's task. */
  id: string;
  createdAt: string;
  /** As last pulled, so that only a change made there replaces one made here. */
  title: string;
  priority: string;
  assigneeId: string | null;
  stamp: string;
  /** The status that was last asked for. */
  status?: string;
  /** The updates that TeamShare has, and those that it may have. */
  sent: string[];
  tried: string[];
  /** A person's reply to the task being stuck, until it is back with a worker. */
  reply?: { to: string; text: string };
  /** A build began it, and goes no further until it has landed. */
  queued?: boolean;
  /** No closing comment is wanted. */
  silent?: boolean;
  /** It was closed or reassigned there, so nothing more is sent. */
  gone?: boolean;
  /** The status of a finished task that has nothing left to send. */
  settled?: string;
}

export type Mirrors = Record<string, Mirror>;

/** The value of `remote` in a pulled task's front matter. */
export function remoteName(projectId: string, taskId: string): string {
  return `teamshare:${projectId}/${taskId}`;
}

export function parseRemote({ remote }: Task): { projectId: string; taskId: string } | undefined {
  const [, projectId, taskId] = /^teamshare:([\w-]+)\/([\w-]+)$/.exec(remote ?? "") ?? [];
  return projectId && taskId ? { projectId, taskId } : undefined;
}

/** It was taken away there, or we have resolved it. */
export function hasEnded({ gone, status }: Mirror): boolean {
  return gone === true || status === "resolved";
}

/** The ledger's pulled tasks by their ids there. Of several for one id an open one counts, else the mirror's, else the last. */
export function pulledTasks(ledger: Ledger, mirrors: Mirrors): Map<string, Task> {
  const pulled = new Map<string, Task>();
  for (const task of ledger.tasks) {
    const taskId = task.remote && parseRemote(task)?.taskId;
    if (!taskId) continue;
    const rank = (one: Task): number => 2 * Number(isOpen(one)) + Number(one.id === mirrors[taskId]?.id);
    if (rank(task) >= rank(pulled.get(taskId) ?? task)) pulled.set(taskId, task);
  }
  return pulled;
}

/** A task gets a new id when two clones meet, and the old one is then another task's. */
function followRenumbering(ledger: Ledger, mirrors: Mirrors): void {
  const pulled = pulledTasks(ledger, mirrors);
  for (const mirror of Object.values(mirrors)) {
    const [from, to] = [mirror.id, pulled.get(mirror.taskId)?.id];
    const holder = findTask(ledger, from);
    if (!to || !holder || holder.remote?.endsWith(mirror.taskId)) continue;
    mirror.id = to;
    mirror.sent = mirror.sent.map((key) => (key.startsWith(`${from} `) ? to + key.slice(from.length) : key));
  }
}

function mirrorsFile(project: Project): string {
  return statePath(project, "teamshare", "mirrors.json");
}

export function readMirrors(project: Project): Mirrors {
  return readJson<Mirrors>(mirrorsFile(project)) ?? {};
}

/** Work on one task is spared the rest of a large ledger, while that task is where it was. */
async function ledgerFor(project: Project, only: Mirror | undefined): Promise<Ledger> {
  const task = only && (await readTask(project, only.id).catch(() => undefined));
  return only && task?.remote?.endsWith(only.taskId) ? ledgerOf([task]) : readLedger(project);
}

export interface Held {
  mirrors: Mirrors;
  /** As it was when the turn began. With `only`, it may hold no other task. */
  ledger: Ledger;
  save(): void;
}

/** One process at a time talks to TeamShare about a repository. What the work changes is saved, even if it fails. */
export function withMirrors<T>(project: Project, work: (held: Held) => T | Promise<T>, only?: string): Promise<T> {
  const inTurn = async (): Promise<T> => {
    const mirrors = readMirrors(project);
    let saved = JSON.stringify(mirrors);
    const save = (): void => {
      const now = JSON.stringify(mirrors);
      if (now !== saved) writeJson(mirrorsFile(project), mirrors);
      saved = now;
    };
    const ledger = await ledgerFor(project, only ? mirrors[only] : undefined);
    followRenumbering(ledger, mirrors);
    try {
      return await work({ mirrors, ledger, save });
    } finally {
      save();
    }
  };
  return withLock(lockPath(project, "teamshare"), inTurn, { timeoutMs: Number.POSITIVE_INFINITY });
}
