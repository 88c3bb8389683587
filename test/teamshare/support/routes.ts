import { z } from "zod";
import type { Row, Store } from "./store.ts";

class Rejection extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message = code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export interface Operation {
  scope?: string;
  /** The query or the body, with the path's id. Any other field is refused. */
  input: z.ZodObject;
  run(input: Row): unknown;
  paged?: boolean;
  /** The MCP tool that does the same, and what it calls the path's id. */
  tool?: [name: string, id?: string];
}

const MOVES: Record<string, string[]> = {
  open: ["in_progress"],
  in_progress: ["in_review", "open"],
  in_review: ["resolved", "in_progress", "open"],
  resolved: ["closed", "open"],
  closed: ["open"],
};

const id = z.guid();
const status = z.enum(Object.keys(MOVES));
const title = z.string().min(2).max(120);
const paging = { page: z.coerce.number().min(1).optional(), pageSize: z.coerce.number().min(1).max(100).optional() };
const topic = { taskId: id.optional(), documentId: id.optional() };

function found(rows: Row[], wanted: string) {
  const row = rows.find((candidate) => candidate.id === wanted);
  if (!row) throw new Rejection(404, "NOT_FOUND");
  return row;
}

function where(rows: Row[], { page: _, pageSize: __, ...filter }: Row) {
  return rows.filter((row) => Object.entries(filter).every(([name, value]) => row[name] === value));
}

/** TeamShare's routes, as its published client uses them. */
export function operations(store: Store): Record<string, Operation> {
  const { tasks, subtasks, comments, documents, messages } = store;
  const op = (
    scope: string | undefined,
    shape: z.ZodRawShape,
    run: Operation["run"],
    more: Partial<Operation> = {},
  ) => ({ scope, input: z.strictObject(shape), run, ...more });
  const tree = (taskId: string, parentId: string | null): Row[] =>
    where(subtasks, { taskId, parentId }).map((row) => ({ ...row, children: tree(taskId, row.id) }));
  const move = (task: Row, to: string) => {
    if (!MOVES[task.status]?.includes(to)) throw new Rejection(400, "INVALID_TRANSITION");
    store.moves[task.id] = [...(store.moves[task.id] ?? []), to];
    return store.edit(task, { status: to });
  };
  const queue = (projectId: string) => {
    const ready = where(tasks, { projectId, readyForDev: true }).filter(
      (task) => !["resolved", "closed"].includes(task.status),
    );
    const entries = ready
      .toSorted((a, b) => (a.sortOrder ?? 0) - (b.sortOrder ?? 0))
      .map((task, at) => ({ task, position: at + 1 }));
    const isBlocked = ({ task }: Row) => {
      const thread = where(comments, { taskId: task.id });
      return (
        thread.findLastIndex((row) => row.body.startsWith("[question]")) >
        thread.findLastIndex((row) => row.author?.kind === "human")
      );
    };
    return {
      project: store.project,
      buildAgent: store.user,
      running: false,
      pending: entries.filter((entry) => !isBlocked(entry)).reverse(),
      blocked: entries.filter(isBlocked),
    };
  };
  const comment = ({ body, ...rest }: Row) => {
    if (Boolean(rest.taskId) === Boolean(rest.documentId)) throw new Rejection(400, "VALIDATION_ERROR");
    found(rest.taskId ? tasks : documents, rest.taskId ?? rest.documentId);
    return store.comment(rest, body, store.user);
  };
  const newTask = {
    projectId: id,
    title,
    description: z.string().max(10_000).optional(),
    priority: z.enum(["low", "medium", "high", "urgent"]).optional(),
    readyForDev: z.boolean().optional(),
  };

  return {
    "GET /agents": op(undefined, {}, () => [store.agent], { tool: ["list_agents"] }),
    "GET /agents/:id": op(undefined, { id }, (input) => found([store.agent], input.id)),
    "GET /projects/:id": op("projects:read", { id }, (input) => found([store.project], input.id), {
      tool: ["get_project", "projectId"],
    }),
    "GET /projects/:id/build/queue": op("projects:read", { id }, (input) => queue(input.id)),
    "GET /tasks": op(
      "tasks:read",
      { ...paging, projectId: id.optional(), assigneeId: id.optional(), status: status.optional() },
      (input) => where(tasks, input).reverse(),
      { paged: true, tool: ["list_tasks"] },
    ),
    "GET /tasks/:id": op("tasks:read", { id }, (input) => found(tasks, input.id), { tool: ["get_task", "task_id"] }),
    "POST /tasks": op("tasks:create", newTask, (input) => store.task(input.title, { assigneeId: null, ...input }), {
      tool: ["create_task"],
    }),
    "PATCH /tasks/:id": op("tasks:update", { id, status }, (input) => move(found(tasks, input.id), input.status), {
      tool: ["update_task", "id"],
    }),
    "GET /tasks/:id/subtasks": op("tasks:read", { id }, (input) => tree(input.id, null), {
      tool: ["list_subtasks", "taskId"],
    }),
    "POST /tasks/:id/subtasks": op(
      "tasks:create",
      { id, title },
      (input) => store.subtask(found(tasks, input.id), input.title),
      { tool: ["create_subtask", "taskId"] },
    ),
    "PATCH /subtasks/:id": op(
      "tasks:update",
      { id, done: z.boolean() },
      (input) => store.edit(found(subtasks, input.id), input),
      { tool: ["update_subtask", "subtaskId"] },
    ),
    "GET /tasks/:id/checklist-items": op("tasks:read", { id }, (input) => found(tasks, input.id).checklist ?? []),
    "GET /comments": op("tasks:read", topic, (input) => where(comments, input)),
    "POST /comments": op(
      "comments:create",
      { ...topic, parentId: id.optional(), body: z.string().min(1).max(8000) },
      comment,
      { tool: ["add_comment"] },
    ),
    "GET /documents": op(
      "documents:read",
      { ...paging, projectId: id },
      (input) => where(documents, input).map(({ text: _, ...row }) => row),
      { paged: true, tool: ["list_documents"] },
    ),
    "GET /documents/:id/extract": op("documents:read", { id }, (input) => found(documents, input.id).text, {
      tool: ["read_document", "documentId"],
    }),
    "GET /chat/channels": op("chat:read", { projectId: id }, (input) =>
      where([{ ...store.channel, lastMessageAt: messages.at(-1)?.createdAt ?? null }], input),
    ),
    "GET /chat/messages": op(
      "chat:read",
      { ...paging, projectId: id, channelId: id },
      (input) => (store.newestFirst ? where(messages, input).reverse() : where(messages, input)),
      { paged: true },
    ),
    "POST /chat/messages": op(
      "chat:write",
      { projectId: id, channelId: id, body: z.string().min(1).max(4000) },
      (input) => store.message(input.body, store.user),
    ),
    "MCP inbox": op("tasks:read", {}, () => store.inbox.splice(0), { tool: ["get_inbox"] }),
  };
}

/** Runs an operation under the contract's rules, and gives its status and envelope. */
export function perform(store: Store, { scope, input, run, paged }: Operation, given: Row): [number, Row] {
  try {
    if (scope && !store.agent.capabilities.includes(scope))
      throw new Rejection(403, "FORBIDDEN", `The key lacks ${scope}`);
    const parsed = input.safeParse(given);
    if (!parsed.success) throw new Rejection(400, "VALIDATION_ERROR", parsed.error.message);
    const data = run(parsed.data) as Row[];
    if (!paged) return [200, { success: true, data }];
    const { page = 1, pageSize = 25 } = parsed.data as Row;
    const pagination = { page, pageSize, total: data.length, totalPages: Math.ceil(data.length / pageSize) };
    return [200, { success: true, data: data.slice((page - 1) * pageSize, page * pageSize), pagination }];
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    return [error.status, { success: false, error: { code: error.code, message: error.message } }];
  }
}
