import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "ws";
import { z } from "zod";
import type { Project } from "#core/project/project.ts";
import { problemsOf } from "#system/problems.ts";
import type { Update, ViewRequest } from "./contract.ts";
import { jobEvents } from "./jobs.ts";
import { projectNamed } from "./projects.ts";
import { type Scene, SceneWatch } from "./scene.ts";
import { LIVE_VIEWS, readView } from "./views.ts";

/** A gate can write its log thousands of times a second. */
const REST_MS = 20;
/** A page that takes nothing off its socket is dropped, and starts afresh when it wakes. */
const MOST_BUFFERED = 32 * 1024 * 1024;

const messageSchema = z.object({
  key: z.string(),
  request: z.object({ project: z.string(), name: z.enum(LIVE_VIEWS), of: z.string() }).optional(),
});

interface Subscriber {
  socket: WebSocket;
  key: string;
  request: ViewRequest;
  view?: unknown;
  sent: string;
}

function splice(was: string, now: string): Omit<Update, "key"> {
  const shared = Math.min(was.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < shared && was.charCodeAt(head) === now.charCodeAt(head)) head++;
  while (tail < shared - head && was.charCodeAt(was.length - 1 - tail) === now.charCodeAt(now.length - 1 - tail))
    tail++;
  return { head, middle: now.slice(head, now.length - tail), tail };
}

function deliver(subscriber: Subscriber, content: object): void {
  const { socket, key, sent } = subscriber;
  const text = JSON.stringify(content);
  if (text === sent) return;
  subscriber.sent = text;
  if (socket.bufferedAmount > MOST_BUFFERED) socket.terminate();
  else socket.send(JSON.stringify({ key, ...splice(sent, text) }));
}

/** One project's subscribers. However many pages are open, a change is read once, and no two readings overlap. */
class Audience {
  readonly subscribers = new Set<Subscriber>();
  readonly #watch: SceneWatch;
  #stale = false;
  #refreshing = false;

  constructor(project: Project) {
    this.#watch = new SceneWatch(project, this.refresh);
    jobEvents.on("change", this.refresh);
  }

  stop(): void {
    this.#watch.stop();
    jobEvents.off("change", this.refresh);
  }

  readonly refresh = async (): Promise<void> => {
    this.#stale = true;
    if (this.#refreshing) return;
    this.#refreshing = true;
    while (this.#stale) {
      this.#stale = false;
      const scene = this.#watch.scene();
      for (const subscriber of this.subscribers) await this.#update(subscriber, scene);
      await Promise.allSettled([scene, sleep(REST_MS)]);
    }
    this.#refreshing = false;
  };

  async #update(subscriber: Subscriber, scene: Promise<Scene>): Promise<void> {
    const { name, of } = subscriber.request;
    try {
      const view = await readView((await scene).project, name, of, () => scene);
      if (view !== subscriber.view && this.subscribers.has(subscriber)) deliver(subscriber, { view });
      subscriber.view = view;
    } catch (error) {
      subscriber.view = undefined;
      deliver(subscriber, { problems: problemsOf(error) });
    }
  }
}

const audiences = new Map<string, Audience>();

/** Gives the function that ends the subscription. A project is watched only while it has one. */
async function subscribe(home: Project, subscriber: Subscriber): Promise<() => void> {
  try {
    const project = await projectNamed(home, subscriber.request.project);
    const audience = audiences.get(project.id) ?? new Audience(project);
    audiences.set(project.id, audience);
    audience.subscribers.add(subscriber);
    audience.refresh();
    return () => {
      audience.subscribers.delete(subscriber);
      if (audience.subscribers.size > 0) return;
      audience.stop();
      audiences.delete(project.id);
    };
  } catch (error) {
    deliver(subscriber, { problems: problemsOf(error) });
    return () => {};
  }
}

/** A page sends `{key, request}` to follow a view and `{key}` to drop it, and gets an `Update` after each change. */
export function serveLive(socket: WebSocket, home: Project): void {
  const subscriptions = new Map<string, Promise<() => void>>();
  const drop = (key: string): void => {
    subscriptions.get(key)?.then((end) => end());
    subscriptions.delete(key);
  };
  socket.on("message", (data) => {
    try {
      const { key, request } = messageSchema.parse(JSON.parse(data.toString()));
      drop(key);
      if (request) subscriptions.set(key, subscribe(home, { socket, key, request, sent: "" }));
    } catch {
      socket.close(1008, "Send {key, request: {project, name, of}}.");
    }
  });
  socket.on("close", () => [...subscriptions.keys()].forEach(drop));
}
