import { z } from "zod";
import { Connection } from "./connection.ts";
import { isDenied, isOutage, RemoteFailure } from "./failure.ts";
import { type Endpoint, patiently } from "./rest.ts";
import {
  agentShape,
  type BuildQueue,
  byAge,
  type Channel,
  channelShape,
  distinct,
  documentShape,
  type Item,
  itemShape,
  type Post,
  postShape,
  queueShape,
  type RemoteAgent,
  type RemoteDocument,
  type RemoteTask,
  type Subtask,
  subtaskShape,
  taskShape,
} from "./shapes.ts";

export type Topic = { taskId: string } | { documentId: string };

export interface NewRemoteTask {
  projectId: string;
  title: string;
  description?: string;
  priority?: string;
  readyForDev: boolean;
}

function textOf(data: unknown): string {
  return typeof data === "string" ? data : (JSON.stringify(data) ?? "");
}

/** Every call that we make. Each is a route of the vendor's own client, or a tool that its docs name. */
export class TeamShare {
  readonly connection: Connection;

  constructor(endpoint: Endpoint) {
    this.connection = new Connection(endpoint);
  }

  async agent(id: string): Promise<RemoteAgent | undefined> {
    const shape = z.union([agentShape, z.array(agentShape)]);
    const found = await this.connection.one(shape, { path: `/agents/${id}`, tool: ["list_agents", {}] });
    return [found].flat().find((agent) => agent.id === id);
  }

  /** The filter is applied here too, since a tool may not take it. */
  async tasks(filter: Partial<Record<"assigneeId" | "status" | "projectId", string>>): Promise<RemoteTask[]> {
    const wanted = Object.entries(filter) as [keyof typeof filter, string][];
    const offered = Object.fromEntries(wanted.map(([name, value]) => [`${name}?`, value]));
    const tasks = await this.connection.all(taskShape, {
      path: "/tasks",
      query: filter,
      tool: ["list_tasks", offered],
    });
    return tasks.filter((task) => wanted.every(([name, value]) => task[name] === value));
  }

  task(id: string): Promise<RemoteTask> {
    return this.connection.one(taskShape, { path: `/tasks/${id}`, tool: ["get_task", { "taskId id": id }] });
  }

  createTask(task: NewRemoteTask): Promise<RemoteTask> {
    return this.connection.one(taskShape, {
      method: "POST",
      path: "/tasks",
      body: task,
      tool: ["create_task", { ...task }],
    });
  }

  async setStatus(id: string, status: string): Promise<void> {
    const tool = { "taskId id": id, status };
    await this.connection.call({
      method: "PATCH",
      path: `/tasks/${id}`,
      body: { status },
      tool: ["update_task", tool],
    });
  }

  subtasks(taskId: string): Promise<Subtask[]> {
    const path = `/tasks/${taskId}/subtasks`;
    return this.connection.one(z.array(subtaskShape), { path, tool: ["list_subtasks", { "taskId id": taskId }] });
  }

  checklist(taskId: string): Promise<Item[]> {
    return this.connection.one(z.array(itemShape), { path: `/tasks/${taskId}/checklist-items` });
  }

  createSubtask(taskId: string, title: string): Promise<Item> {
    const route = { method: "POST", path: `/tasks/${taskId}/subtasks`, body: { title } } as const;
    return this.connection.one(itemShape, { ...route, tool: ["create_subtask", { taskId, title }] });
  }

  async tickSubtask(taskId: string, id: string, done: boolean): Promise<void> {
    const tool = { "subtaskId id": id, "taskId?": taskId, done };
    await this.connection.call({
      method: "PATCH",
      path: `/subtasks/${id}`,
      body: { done },
      tool: ["update_subtask", tool],
    });
  }

  /** Oldest first. */
  async comments(topic: Topic): Promise<Post[]> {
    const comments = await this.connection.one(z.array(postShape), { path: "/comments", query: topic });
    // Whether the server filters by document is not published.
    return comments
      .filter((comment) => !("documentId" in topic) || comment.documentId === topic.documentId)
      .sort(byAge);
  }

  async comment(topic: Topic, body: string, parentId?: string): Promise<void> {
    const tool = { ...topic, "body content text": body, "parentId?": parentId };
    await this.connection.call({
      method: "POST",
      path: "/comments",
      body: { ...topic, body, parentId },
      tool: ["add_comment", tool],
    });
  }

  documents(projectId: string): Promise<RemoteDocument[]> {
    const query = { projectId };
    return this.connection.all(documentShape, { path: "/documents", query, tool: ["list_documents", query] });
  }

  /** The shapes of both answers are not published, so anything but text is passed on as JSON. */
  async documentText({ id, urlOrKey, mime }: RemoteDocument): Promise<string> {
    const { connection } = this;
    try {
      return textOf((await (await connection.mcp()).call("read_document", { "documentId id": id })).data);
    } catch (error) {
      if (!(error instanceof RemoteFailure)) throw error;
    }
    try {
      return textOf((await connection.call({ path: `/documents/${id}/extract` })).data);
    } catch (error) {
      // The key goes to no other origin, so a file that is hosted elsewhere stays there.
      const isOwnText = /^\/(?!\/)/.test(urlOrKey ?? "") && /^text\/|json$/.test(mime ?? "");
      if (isOutage(error) || !isOwnText) throw error;
      return connection.rest.download(urlOrKey as string);
    }
  }

  channels(projectId: string): Promise<Channel[]> {
    return this.connection.one(z.array(channelShape), { path: "/chat/channels", query: { projectId } });
  }

  /** Oldest first, back to `since` at least. Which end the first page is at is not published, so both are read. */
  async messages(projectId: string, channelId: string, since?: string): Promise<Post[]> {
    const route = { path: "/chat/messages", query: { projectId, channelId } };
    const { rows, pages } = await this.connection.page(postShape, route, 1);
    const read = async (page: number): Promise<Post[]> => (await this.connection.page(postShape, route, page)).rows;
    const last = pages > 1 ? await read(pages) : [];
    const newestFirst = Boolean(rows[0] && last[0] && byAge(rows[0], last[0]) > 0);
    const all = [...rows, ...last];
    let edge = newestFirst ? rows : last;
    for (let step = 1; step < pages - 1 && edge.every(({ createdAt }) => !since || createdAt >= since); step++) {
      edge = await read(newestFirst ? 1 + step : pages - step);
      all.push(...edge);
    }
    return distinct(all).sort(byAge);
  }

  async say(projectId: string, channelId: string, body: string): Promise<void> {
    await this.connection.call({ method: "POST", path: "/chat/messages", body: { projectId, channelId, body } });
  }

  buildQueue(projectId: string): Promise<BuildQueue> {
    return this.connection.one(queueShape, { path: `/projects/${projectId}/build/queue` });
  }

  /** Its shape is not published, and a read may consume it. Undefined where the key has no such tool. */
  async inbox(agentId: string): Promise<string | undefined> {
    try {
      return textOf(
        (await patiently(async () => (await this.connection.mcp()).call("get_inbox", { "agentId?": agentId }))).data,
      );
    } catch (error) {
      if (isDenied(error)) return undefined;
      throw error;
    }
  }
}

/** Creates something unless it is there. An answer can be lost after the thing was stored, so each try looks first. */
export function createOnce<T>(find: () => Promise<T | undefined>, create: () => Promise<T>): Promise<T> {
  return patiently(async () => (await find()) ?? create());
}
