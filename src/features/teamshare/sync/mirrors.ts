import type { Ledger } from "#core/ledger/ledger.ts";
import type { Task } from "#core/ledger/task.ts";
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

/** The ledger's pulled tasks by their ids there. Of two for one id, the later counts. */
export function pulledTasks(ledger: Ledger): Map<string, Task> {
  return new Map(
    ledger.tasks.flatMap((task) => {
      const source = parseRemote(task);
      return source ? [[source.taskId, task] as const] : [];
    }),
  );
}

function mirrorsFile(project: Project): string {
  return statePath(project, "teamshare", "mirrors.json");
}

export function readMirrors(project: Project): Mirrors {
  return readJson<Mirrors>(mirrorsFile(project)) ?? {};
}

/** One process at a time talks to TeamShare about a repository. What the work changes is saved, even if it fails. */
export function withMirrors<T>(
  project: Project,
  work: (mirrors: Mirrors, save: () => void) => T | Promise<T>,
): Promise<T> {
  const inTurn = async (): Promise<T> => {
    const mirrors = readMirrors(project);
    let saved = JSON.stringify(mirrors);
    const save = (): void => {
      const now = JSON.stringify(mirrors);
      if (now !== saved) writeJson(mirrorsFile(project), mirrors);
      saved = now;
    };
    try {
      return await work(mirrors, save);
    } finally {
      save();
    }
  };
  return withLock(lockPath(project, "teamshare"), inTurn, { timeoutMs: Number.POSITIVE_INFINITY });
}
