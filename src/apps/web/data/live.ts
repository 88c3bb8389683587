import { type Signal, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { LiveViewName, Update, ViewRequest, Views } from "#apps/server/board/contract.ts";
import type { Problem } from "#system/problems.ts";
import { socketAddress } from "./api.ts";

/** Neither is set while the view loads. */
export interface Loaded<T> {
  view?: T;
  problems?: Problem[];
}

interface Subscription {
  request: ViewRequest;
  /** The JSON that the server's next update is a splice of. */
  text: string;
  state: Signal<Loaded<unknown>>;
  users: number;
}

/** A view that nobody shows stays this long, so that going back to it needs no loading. */
const KEPT_MS = 15_000;
const RETRY_MS = 700;

export const connection = signal<"connecting" | "live" | "lost">("connecting");

const subscriptions = new Map<string, Subscription>();
let socket: WebSocket | undefined;

function tell(key: string, request?: ViewRequest): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ key, request }));
}

function apply({ key, head, middle, tail }: Update): void {
  const subscription = subscriptions.get(key);
  if (!subscription) return;
  const { text } = subscription;
  // An update that was on its way when the view was dropped and asked for again.
  if (head + tail > text.length) return;
  subscription.text = text.slice(0, head) + middle + text.slice(text.length - tail);
  subscription.state.value = JSON.parse(subscription.text);
}

async function reconnect(): Promise<void> {
  // A socket never says why it was turned away.
  const response = await fetch("/api/session").catch(() => undefined);
  if (response?.ok) return connect();
  // Signed out. Loading afresh leaves nothing of the project in the page, and the server says how to sign in.
  if (response?.status === 401) return location.reload();
  setTimeout(reconnect, response ? 5 * RETRY_MS : RETRY_MS);
}

export function connect(): void {
  socket = new WebSocket(socketAddress("/api/live"));
  socket.onopen = () => {
    connection.value = "live";
    for (const [key, { request }] of subscriptions) tell(key, request);
  };
  socket.onmessage = ({ data }) => apply(JSON.parse(data));
  socket.onclose = () => {
    connection.value = "lost";
    setTimeout(reconnect, RETRY_MS);
  };
}

function subscribe(key: string, request: ViewRequest): Subscription {
  const subscription = { request, text: "", state: signal({}), users: 0 };
  subscriptions.set(key, subscription);
  tell(key, request);
  return subscription;
}

function retain(key: string, subscription: Subscription): () => void {
  subscription.users++;
  return () => {
    subscription.users--;
    setTimeout(() => {
      if (subscription.users > 0 || subscriptions.get(key) !== subscription) return;
      subscriptions.delete(key);
      tell(key);
    }, KEPT_MS);
  };
}

/** The same view of several projects, kept current for as long as the component shows. */
export function useViews<Name extends LiveViewName>(projects: string[], name: Name, of = ""): Loaded<Views[Name]>[] {
  const wanted = projects.map((project) => {
    const key = [project, name, of].join("/");
    return [key, subscriptions.get(key) ?? subscribe(key, { project, name, of })] as const;
  });
  useLayoutEffect(() => {
    const releases = wanted.map((entry) => retain(...entry));
    return () => {
      for (const release of releases) release();
    };
  }, [wanted.map(([key]) => key).join()]);
  return wanted.map(([, { state }]) => state.value as Loaded<Views[Name]>);
}

export function useView<Name extends LiveViewName>(project: string, name: Name, of?: string): Loaded<Views[Name]> {
  return useViews([project], name, of)[0] ?? {};
}
