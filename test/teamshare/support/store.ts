import { randomUUID } from "node:crypto";

// biome-ignore lint/suspicious/noExplicitAny: rows are whatever a test puts there
export type Row = Record<string, any>;

const CAPABILITIES = `tasks:read tasks:create tasks:update comments:create chat:read chat:write documents:read
  search projects:read`.split(/\s+/);

export const HUMAN = { id: randomUUID(), name: "Owner", kind: "human" };

/** What the stand-in for TeamShare holds, and what a person can do to it. */
export class Store {
  readonly key = `ts_${randomUUID().replaceAll("-", "")}`;
  readonly user = { id: randomUUID(), name: "Build Bot", kind: "agent" };
  readonly agent: Row = {
    id: randomUUID(),
    name: "Build Bot",
    active: true,
    capabilities: CAPABILITIES,
    user: this.user,
  };
  readonly project = { id: randomUUID(), name: "Shop", status: "active" };
  readonly channel = { id: randomUUID(), projectId: this.project.id, name: "general" };
  readonly tasks: Row[] = [];
  readonly subtasks: Row[] = [];
  readonly comments: Row[] = [];
  readonly documents: Row[] = [];
  readonly messages: Row[] = [];
  /** Each status that the agent has set, by task. */
  readonly moves: Record<string, string[]> = {};
  inbox: Row[] = [];
  newestFirst = false;
  #clock = Date.now();

  now() {
    this.#clock = Math.max(this.#clock + 1, Date.now());
    return new Date(this.#clock).toISOString();
  }

  #add(rows: Row[], fields: Row) {
    const row: Row = { id: randomUUID(), createdAt: this.now(), updatedAt: this.now(), ...fields };
    rows.push(row);
    return row;
  }

  task(title: string, fields: Row = {}) {
    const usual = {
      projectId: this.project.id,
      status: "open",
      priority: "medium",
      assigneeId: this.user.id,
      tags: [],
    };
    return this.#add(this.tasks, { ...usual, title, description: null, ...fields });
  }

  edit(task: Row, fields: Row) {
    return Object.assign(task, fields, { updatedAt: this.now() });
  }

  subtask(task: Row, title: string, fields: Row = {}) {
    return this.#add(this.subtasks, {
      taskId: task.id,
      parentId: null,
      title,
      done: false,
      sortOrder: this.subtasks.length,
      ...fields,
    });
  }

  /** A null author is one that was deleted. */
  comment(topic: Row, body: string, author: Row | null = HUMAN) {
    return this.#add(this.comments, {
      taskId: null,
      documentId: null,
      ...topic,
      body,
      author,
      authorId: author?.id ?? null,
    });
  }

  message(body: string, author: Row | null = HUMAN) {
    return this.#add(this.messages, {
      projectId: this.project.id,
      channelId: this.channel.id,
      body,
      author,
      authorId: author?.id ?? null,
    });
  }

  document(name: string, text: string, fields: Row = {}) {
    return this.#add(this.documents, {
      projectId: this.project.id,
      type: "file",
      urlOrKey: `/files/${name}`,
      name,
      text,
      ...fields,
    });
  }

  /** The agent's comments on a task or a document. */
  said({ id }: Row): string[] {
    return this.comments
      .filter((row) => [row.taskId, row.documentId].includes(id) && row.authorId === this.user.id)
      .map((row) => row.body);
  }
}
