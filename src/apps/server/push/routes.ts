import { z } from "zod";
import type { Project } from "#core/project/project.ts";
import { refuse } from "#system/problems.ts";
import { LOOPBACK_NAMES } from "../../hub/address.ts";
import { jsonBody, parseInput } from "../board/handler.ts";
import type { App } from "../frame.ts";
import { dropDevice, readDevice, readDevices, saveDevice } from "./devices.ts";
import type { PushMirror } from "./mirror.ts";
import { CATEGORIES } from "./notices.ts";

const endpoint = z
  .url({ protocol: /^https?$/, abort: true })
  .max(4096)
  .refine((url) => url.startsWith("https:") || LOOPBACK_NAMES.includes(new URL(url).hostname), "must be https");

function key(bytes: number): z.ZodType<string> {
  return z.base64url().refine((text) => Buffer.from(text, "base64url").length === bytes, `must be ${bytes} bytes`);
}

const subscription = z.object({
  endpoint,
  expirationTime: z.number().nullish(),
  keys: z.object({ p256dh: key(65), auth: key(16) }),
});

const mirrors = new Map<string, Promise<PushMirror>>();

async function look(home: Project): Promise<void> {
  const mirror = mirrors.get(home.id) ?? import("./mirror.ts").then(({ PushMirror }) => new PushMirror(home));
  mirrors.set(home.id, mirror);
  await (await mirror).look();
}

/** Goes on telling the devices that an earlier server knew, from where it stopped. */
export async function resumePush(home: Project): Promise<void> {
  if (readDevices(home).length > 0) await look(home);
}

function notSubscribed(): never {
  return refuse("unknown-device", "This device's subscription has ended.", "Turn notifications on again.");
}

export function mountPush(app: App): void {
  app.get("/api/push/key", async (context) => {
    const { pushKeys } = await import("./deliver.ts");
    return context.json({ ok: true, publicKey: pushKeys(context.var.project).publicKey });
  });
  app.post("/api/push/device", async (context) => {
    const input = parseInput({ endpoint }, await jsonBody(context));
    return context.json({ ok: true, categories: readDevice(context.var.project, input.endpoint)?.categories ?? null });
  });
  app.post("/api/push/subscribe", async (context) => {
    const home = context.var.project;
    const takes = { subscription, categories: z.array(z.enum(CATEGORIES)).optional(), replaces: endpoint.optional() };
    const input = parseInput(takes, await jsonBody(context));
    const old = readDevice(home, input.replaces ?? input.subscription.endpoint);
    if (input.replaces && !old) notSubscribed();
    const categories = input.categories ?? old?.categories ?? [...CATEGORIES];
    saveDevice(home, { subscription: input.subscription, categories, seen: old?.seen ?? {} });
    if (input.replaces && input.replaces !== input.subscription.endpoint) dropDevice(home, input.replaces);
    if (!old || input.replaces) await look(home);
    return context.json({ ok: true, categories });
  });
  app.post("/api/push/unsubscribe", async (context) => {
    dropDevice(context.var.project, parseInput({ endpoint }, await jsonBody(context)).endpoint);
    return context.json({ ok: true });
  });
  app.post("/api/push/test", async (context) => {
    const home = context.var.project;
    const device = readDevice(home, parseInput({ endpoint }, await jsonBody(context)).endpoint) ?? notSubscribed();
    const { deliver, payloadOf } = await import("./deliver.ts");
    const test = payloadOf(home, { title: "Test", body: "Notifications reach this device.", page: ["settings"] });
    if ((await deliver(home, device.subscription, test)) === "expired") notSubscribed();
    return context.json({ ok: true });
  });
}
