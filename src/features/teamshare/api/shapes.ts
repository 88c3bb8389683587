import { z } from "zod";
import { PRIORITIES, type Priority } from "#core/ledger/task.ts";

// Only the fields that we use. Extra fields, new enum values and missing authors are all let through.

/** An id goes into addresses and file names, so it is never taken on trust. */
export const remoteId = z.string().regex(/^[\w-]{1,64}$/);

const maybe = z.string().nullish();
const author = z.object({ id: maybe, name: maybe, kind: maybe }).nullish();

export const taskShape = z.object({
  id: remoteId,
  projectId: remoteId,
  title: z.string(),
  description: maybe,
  status: z.string(),
  priority: maybe,
  assigneeId: maybe,
  dueDate: maybe,
  tags: z.array(z.string()).nullish(),
  createdAt: z.string(),
  updatedAt: maybe,
  subtaskCount: z.number().nullish(),
  checklistTotal: z.number().nullish(),
  project: z.object({ name: maybe }).nullish(),
  attachments: z.array(z.object({ name: maybe, url: maybe })).nullish(),
});

export const itemShape = z.object({ id: remoteId, title: z.string(), done: z.boolean().nullish() });

export const subtaskShape = itemShape.extend({
  sortOrder: z.number().nullish(),
  checklistItems: z.array(itemShape).nullish(),
  get children() {
    return z.array(subtaskShape).nullish();
  },
});

/** A comment, or a chat message. */
export const postShape = z.object({
  id: remoteId,
  body: z.string(),
  createdAt: z.string(),
  authorId: maybe,
  author,
  parentId: maybe,
  documentId: maybe,
});

export const documentShape = z.object({
  id: remoteId,
  name: z.string(),
  type: z.string(),
  urlOrKey: maybe,
  mime: maybe,
});
export const channelShape = z.object({ id: remoteId, name: z.string(), lastMessageAt: maybe });

export const agentShape = z.object({
  id: remoteId,
  name: z.string(),
  model: maybe,
  systemPrompt: maybe,
  active: z.boolean().nullish(),
  capabilities: z.array(z.string()).nullish(),
  user: z.object({ id: remoteId }).nullish(),
});

const entry = z.object({
  task: z.object({ id: remoteId, title: z.string(), status: z.string(), assigneeId: maybe }),
  position: z.number(),
});
export const queueShape = z.object({ pending: z.array(entry), blocked: z.array(entry) });

export type RemoteTask = z.output<typeof taskShape>;
export type Item = z.output<typeof itemShape>;
export type Subtask = z.output<typeof subtaskShape>;
export type Post = z.output<typeof postShape>;
export type RemoteDocument = z.output<typeof documentShape>;
export type Channel = z.output<typeof channelShape>;
export type RemoteAgent = z.output<typeof agentShape>;
export type BuildQueue = z.output<typeof queueShape>;

export const LIMITS = { title: 120, description: 10_000, comment: 8000, chat: 4000 } as const;

export function isFinished({ status }: Pick<RemoteTask, "status">): boolean {
  return status === "resolved" || status === "closed";
}

export function byAge(a: { createdAt: string }, b: { createdAt: string }): number {
  return Date.parse(a.createdAt) - Date.parse(b.createdAt);
}

export function priorityOf({ priority }: Pick<RemoteTask, "priority">): Priority {
  return PRIORITIES.find((known) => known === priority) ?? "medium";
}

type Rank = Pick<RemoteTask, "priority" | "createdAt">;

/** The most urgent first, and of those the oldest. */
export function byTurn(a: Rank, b: Rank): number {
  return PRIORITIES.indexOf(priorityOf(b)) - PRIORITIES.indexOf(priorityOf(a)) || byAge(a, b);
}

export function distinct<Row extends { id: string }>(rows: Row[]): Row[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

export function flatten(subtasks: Subtask[]): Subtask[] {
  return subtasks.flatMap((subtask) => [subtask, ...flatten(subtask.children ?? [])]);
}

export function authorOf({ author }: Post): string {
  return author?.name ?? "Deleted author";
}
