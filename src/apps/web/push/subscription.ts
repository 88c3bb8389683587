import type { Category } from "#apps/server/push/notices.ts";
import { post, refusal, request } from "../data/api.ts";

/** Null while notifications are off. */
export type Choice = Category[] | null;

async function current(): Promise<PushSubscription | null | undefined> {
  return (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();
}

export async function readChoice(): Promise<Choice> {
  const subscription = await current();
  if (!subscription) return null;
  return (await post<{ categories: Choice }>("/api/push/device", { endpoint: subscription.endpoint })).categories;
}

export async function choose(categories?: Category[]): Promise<Choice> {
  return (await post<{ categories: Choice }>("/api/push/subscribe", { subscription: await current(), categories }))
    .categories;
}

export async function turnOff(): Promise<Choice> {
  const subscription = await current();
  if (subscription) await post("/api/push/unsubscribe", { endpoint: subscription.endpoint });
  await subscription?.unsubscribe();
  return null;
}

export async function turnOn(): Promise<Choice> {
  // Asked first, since Safari asks only during the tap.
  if ((await Notification.requestPermission()) !== "granted") {
    throw refusal(
      "push",
      "This site may not show notifications.",
      "Allow them in the browser's settings for the site.",
    );
  }
  const { publicKey } = await request<{ publicKey: string }>("/api/push/key");
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  // One that is left over has expired, or was made for another key.
  await turnOff();
  await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey }).catch(({ message }) => {
    const fix = "Check that it is online, that this is not a private window, and that its push service is switched on.";
    throw refusal("push", `The browser could not subscribe: ${message}`, fix);
  });
  return choose();
}

export async function sendTest(): Promise<void> {
  await post("/api/push/test", { endpoint: (await current())?.endpoint });
}
