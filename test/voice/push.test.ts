import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { writeAtomic } from "../../src/system/files.ts";
import { serveBoard } from "../support/board.ts";
import { pushDevice } from "../support/outside.ts";
import { brief, project, type Sandbox } from "../support/sandbox.ts";

async function servePush(box: Sandbox) {
  const board = await serveBoard(box);
  const push = async (route: string, body: unknown) => {
    const response = await board.call(`/api/push/${route}`, { method: "POST", body: JSON.stringify(body) });
    return { ...(await response.json()), status: response.status };
  };
  return { ...board, push };
}

/** A half-written brief would be news of its own. */
function writeWhole(box: Sandbox, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) writeAtomic(box.path(name), text);
}

const task = (id: string, fields: object) => ({
  [`docs/team/tasks/${id}.md`]: brief({ id, title: `Task ${id}`, ...fields }),
});
const landed = (id: string) => task(id, { status: "done", finished: new Date().toISOString() });
const titles = ({ got }: { got: { title: string }[] }) => got.map(({ title }) => title.split(" · ")[0]).sort();

test("each device is told once what is new in its categories, redacted, across a restart", async () => {
  const box = project(
    { push: { subject: "mailto:me@example.com" } },
    { ...landed("T1"), ...task("T2", { status: "blocked" }) },
  );
  box.env.DEPLOY_TOKEN = "s3cr3t-t0ken-value";
  const [phone, tablet] = await Promise.all([pushDevice(), pushDevice()]);
  const other = project({}, task("X1", {}));
  await other.ok("note", "X1", "Known to this machine now.", { env: { TEAM_HOME: box.env.TEAM_HOME } });
  const { push, call, server } = await servePush(box);
  await push("subscribe", { subscription: phone.subscription });
  await push("subscribe", { subscription: tablet.subscription, categories: ["landed"] });

  writeWhole(box, {
    ...landed("T3"),
    ...task("T4", { status: "blocked", reason: "No key" }),
    ...task("T5", { deps: ["T99"] }),
  });
  await box.ok("say", "owner", `Use s3cr3t-t0ken-value. ${"Long text. ".repeat(900)}`, { as: "pm" });
  await expect.poll(() => titles(phone)).toEqual(["T3 landed", "T4 needs you", "T5 is stuck", "pm"]);
  await expect.poll(() => titles(tablet)).toEqual(["T3 landed"]);
  expect(tablet.got[0]).toMatchObject({ body: "Task T3", path: `/p/${box.read(".git/team-id").trim()}/tasks/T3` });
  expect(phone.got.find(({ path }) => path.endsWith("/chat/pm"))?.body).toMatch(/^Use .*Long text/);
  expect(JSON.stringify(phone.got)).not.toContain("s3cr3t");

  const { publicKey } = await (await call("/api/push/key")).json();
  const [, claims = "", key] = /^vapid t=[^.]+\.([^.]+)\.\S+, k=(\S+)$/.exec(phone.authorization) ?? [];
  expect(key).toBe(publicKey);
  expect(JSON.parse(Buffer.from(claims, "base64url").toString()).sub).toBe("mailto:me@example.com");
  expect(statSync(box.state("push", "keys.json")).mode & 0o777).toBe(0o600);

  writeWhole(other, landed("X1"));
  await expect.poll(() => tablet.got[1]?.path).toBe(`/p/${other.read(".git/team-id").trim()}/tasks/X1`);

  // A new subscription is answered only after a whole comparison, so all that was sent is on record.
  await push("subscribe", { subscription: (await pushDevice()).subscription, categories: [] });
  server.child.kill();
  await server.done;
  writeWhole(box, Object.assign({}, ...["T6", "T7", "T8", "T9"].map(landed)));
  await servePush(box);
  await expect
    .poll(() => titles(phone))
    .toEqual(["4 tasks landed", "T3 landed", "T4 needs you", "T5 is stuck", "X1 landed", "pm"]);
});

test("a failed push is kept for later, an expired subscription is dropped, and a renewed one keeps its choice", async () => {
  const box = project({}, task("T0", {}));
  const [phone, renewed] = await Promise.all([pushDevice(), pushDevice()]);
  const { endpoint } = phone.subscription;
  const first = await servePush(box);
  await first.push("subscribe", { subscription: phone.subscription, categories: ["landed"] });
  expect(await first.push("test", { endpoint })).toMatchObject({ ok: true });
  expect(titles(phone)).toEqual(["Test"]);

  phone.status = 503;
  writeWhole(box, landed("T1"));
  await expect.poll(() => first.server.seen.stderr).toContain("answered with status 503");
  expect(await first.push("test", { endpoint })).toMatchObject({ status: 502, problems: [{ code: "push-service" }] });

  const renewal = await first.push("subscribe", { subscription: renewed.subscription, replaces: endpoint });
  expect(renewal.categories).toEqual(["landed"]);
  await expect.poll(() => titles(renewed)).toEqual(["T1 landed"]);

  renewed.status = 410;
  const expired = await first.push("test", { endpoint: renewed.subscription.endpoint });
  expect(expired).toMatchObject({ status: 404, problems: [{ code: "unknown-device" }] });
  expect(readdirSync(box.state("push", "devices"))).toEqual([]);

  for (const wrong of [
    { endpoint: "not an address" },
    { endpoint: "file:///tmp/x" },
    { keys: { p256dh: "AA", auth: "AA" } },
  ]) {
    expect((await first.push("subscribe", { subscription: { ...phone.subscription, ...wrong } })).status).toBe(400);
  }
  expect((await first.call("/api/push/key", { headers: {} })).status).toBe(401);
});
