import type { Observer } from "#core/project/project.ts";
import { listFolder, remove } from "#system/files.ts";
import { lockHolder, withLock } from "#system/lock.ts";
import { makeUserFolder, userPath } from "../settings.ts";

// TeamShare has no way to claim a task, so this lock is all that keeps an agent to one at a time.

function lockOf(agentId: string, activity = "work"): string {
  return userPath("locks", `${activity}-${agentId}`);
}

export interface AgentState {
  state: "idle" | "busy" | "stale";
  pid?: number;
}

export function agentState(agentId: string): AgentState {
  const pid = lockHolder(lockOf(agentId))?.pid;
  if (pid) return { state: "busy", pid };
  return { state: listFolder(lockOf(agentId)).length > 0 ? "stale" : "idle" };
}

export function clearLock(agentId: string): AgentState {
  const before = agentState(agentId);
  remove(lockOf(agentId));
  return before;
}

/** Replies have a lock of their own, so that a mention does not wait for a long task. */
export function withAgentLock<T>(
  agentId: string,
  activity: "work" | "replies",
  observer: Observer,
  work: () => Promise<T>,
): Promise<T> {
  makeUserFolder();
  const lock = lockOf(agentId, activity);
  const onWait = (): void =>
    observer.notice(`The agent ${agentId} is busy in process ${lockHolder(lock)?.pid}. Waiting…`);
  return withLock(lock, work, { timeoutMs: Number.POSITIVE_INFINITY, onWait });
}
