import type { JobKind } from "#apps/server/board/contract.ts";
import type { Status } from "#core/ledger/task.ts";
import { act } from "../data/api.ts";
import { awaitJob } from "../shell/job-news.ts";
import { ask } from "../ui/dialog.tsx";

export async function dispatch(project: string, id: string, queue = false): Promise<string> {
  return (await act(project, "dispatch", { id, queue })).news;
}

export async function startJob(project: string, kind: JobKind, id: string, commit?: string | null): Promise<void> {
  awaitJob((await act(project, "job", { kind, id, commit: commit ?? undefined })).job);
}

export function askRework(project: string, id: string): void {
  ask({
    title: `Send ${id} back`,
    explanation: "The worker gets your comment, with the output of anything that failed.",
    label: "What should change?",
    optional: true,
    submit: "Send back",
    run: async (text) => (await act(project, "rework", { id, text })).news,
  });
}

/** `commit` is the one that the owner was shown, so that a newer report is not approved unseen. */
export async function approve(project: string, id: string, commit: string, reason: string): Promise<string> {
  await act(project, "approve", { id, commit, reason });
  return `Approved ${id}.`;
}

export function askApproval(project: string, id: string, commit: string): void {
  ask({
    title: `Approve ${id} at ${commit.slice(0, 8)}`,
    label: "Why is this change right?",
    submit: "Approve",
    run: (reason) => approve(project, id, commit, reason),
  });
}

export function askClose(project: string, id: string): void {
  ask({
    title: `Close ${id} without code`,
    explanation: "This is for work that has nothing to land. The board and the audit show it as closed, not proved.",
    label: "Reason",
    submit: "Close task",
    run: (reason) => act(project, "close", { id, reason }),
  });
}

export function askRevert(project: string, id: string): void {
  ask({
    title: `Revert ${id}`,
    explanation: "A new commit takes the change out, once the gates pass without it. The task goes back to To do.",
    submit: "Revert",
    run: () => startJob(project, "revert", id),
  });
}

const ASIDE = { todo: "Move to To do", blocked: "Block", dropped: "Drop" };

/** Does what it takes for a task to reach a status. Only a merge makes one done. */
export function moveTask(project: string, { id, status }: { id: string; status: Status }, to: Status): unknown {
  if (to === status) return undefined;
  if (to === "done") return startJob(project, "merge", id);
  if (to === "review") return startJob(project, "review", id);
  if (to === "wip") return status === "review" ? askRework(project, id) : dispatch(project, id);
  const run = (reason?: string): Promise<unknown> => act(project, "setAside", { id, status: to, reason });
  if (to === "todo" && status !== "wip") return run();
  return ask({
    title: `${ASIDE[to]}: ${id}`,
    explanation: status === "wip" ? "Its agent is stopped. The branch and any uncommitted files are kept." : undefined,
    label: to === "todo" ? undefined : "Reason",
    submit: ASIDE[to],
    run,
  });
}
