import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { serveBoard } from "./support/board.ts";
import { ask } from "./support/hub.ts";
import { brief, project } from "./support/sandbox.ts";
import { landedOn, submit } from "./support/submit.ts";
import { crew, HOLD, script, written } from "./support/worker.ts";

test("pages come with a strict policy, and bad requests are refused with their cause", async () => {
  const box = crew();
  const { call, json, act } = await serveBoard(box);
  for (const path of ["/", "/p/home/tasks/T1.1"]) {
    const page = await call(path);
    expect(await page.text()).toContain("/main.js");
    expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(page.headers.get("content-security-policy")).not.toContain("unsafe-");
  }
  const before = box.read("docs/team/tasks/T1.md");
  const refusals = [
    [act("setAside", { id: "T1", status: "done" }), 400, "usage"],
    [act("edit", { id: "T1", set: { status: "done" } }), 400, "usage"],
    [act("edit", { id: "T1", brief: { was: "Other", now: "Mine" } }), 409, "changed-meanwhile"],
    [act("create", { set: { title: " " } }), 400, "usage"],
    [act("job", { kind: "merge", id: "--all" }), 404, "unknown-task"],
    [
      act("say", { to: "pm", text: "Hi", attachments: [{ upload: "..", name: "clone.json" }] }),
      404,
      "unknown-attachment",
    ],
    [act("constructor", {}), 404, "unknown-action"],
    [json("actions/note", { method: "POST", body: "{" }), 400, "usage"],
    [json("views/chat/nobody"), 404, "unknown-seat"],
    [json("../nowhere/views/cards"), 404, "unknown-project"],
  ] as const;
  for (const [answer, status, code] of refusals) expect(await answer).toMatchObject({ status, problems: [{ code }] });
  expect(box.read("docs/team/tasks/T1.md")).toBe(before);
});

test("an attachment holds up to 10 MiB, and only a picture is shown in place", async () => {
  const { call, json, url, headers } = await serveBoard(project());
  const upload = (name: string, bytes: number) =>
    json(`attachments/${encodeURIComponent(name)}`, { method: "POST", body: Buffer.alloc(bytes) });
  const { upload: id, name } = await upload("../résumé $(x).svg", 10 * 2 ** 20);
  expect(name).toBe("__résumé_x_.svg");
  const file = await call(`/api/projects/home/attachments/${id}/${name}`);
  expect(file.headers.get("content-type")).toBe("application/octet-stream");
  expect(file.headers.get("content-disposition")).toMatch(/^attachment/);
  expect((await file.arrayBuffer()).byteLength).toBe(10 * 2 ** 20);
  // The length alone is refused, so no body need be sent.
  const over = { ...headers, "Content-Length": 10 * 2 ** 20 + 1 };
  expect((await ask(`${url}/api/projects/home/attachments/big`, "POST", over)).status).toBe(413);
});

test("the diff names files as they are, and an approval is of the commit that was seen", async () => {
  const old = { "a b.sql": "-- one\n-- two\n", "old name.txt": "same\n", "test/z.test.js": "one\n", "gone.txt": "x\n" };
  const box = project({ gates: ["true"] }, old);
  const changes = { "a b.sql": "-- one\n++ two", "old name.txt": null, "né w.txt": "same\n", "gone.txt": null };
  const odd = { 'q"uote.txt': "q\r\n", "logo.png": Buffer.from([0, 1]), "test/z.test.js": "two\n" };
  const commit = await submit(box, "T1", { ...changes, ...odd }, { fields: { scope: ["src/**"] } });
  const { view, act } = await serveBoard(box);
  const { files } = await view("diff/T1");
  expect(files.map(({ path, from, change, protection }) => [path, from ?? change ?? protection])).toEqual([
    ["test/z.test.js", "test"],
    ["a b.sql", undefined],
    ["gone.txt", "deleted"],
    ["logo.png", "new"],
    ["né w.txt", "old name.txt"],
    ['q"uote.txt', "new"],
  ]);
  expect(files[1].lines.slice(2, 4)).toEqual([
    { kind: "del", was: 2, text: "-- two" },
    { kind: "add", now: 2, text: "++ two" },
  ]);

  const finish = async (kind: string) => {
    const { job } = await act("job", { kind, id: "t1" });
    const outcome = async () => (await view("jobs")).find(({ id }) => id === job).outcome;
    await expect.poll(outcome).toBeDefined();
    return outcome();
  };
  expect(await finish("review")).toMatch(/^T1 is HOLD/);
  const approve = (seen: string) => act("approve", { id: "T1", reason: "Fine.", commit: seen });
  expect(await approve(box.git("rev-parse", "main"))).toMatchObject({ problems: [{ code: "changed-meanwhile" }] });
  expect(await approve(commit)).toMatchObject({ ok: true });
  expect(await finish("merge")).toBe("Landed T1.");
  expect(landedOn(box)).toEqual(["T1"]);
});

test("an edit keeps a file's line ends, and setting a task aside ends its agent", async () => {
  const file = "docs/team/tasks/T1.md";
  const box = crew(
    [],
    {},
    { [file]: `${brief({ id: "T1", title: "One", mine: "kept" })}Old\n`.replaceAll("\n", "\r\n") },
  );
  script(box, "T1", HOLD);
  const { act, view } = await serveBoard(box);
  expect(await act("dispatch", { id: "T1" })).toMatchObject({ news: "T1 is with dev." });
  const dispatched = box.read(file);
  await act("edit", { id: "T1", brief: { was: "Old\n", now: "New\ntext\n" } });
  expect(box.read(file)).toBe(dispatched.replace("Old", "New\r\ntext"));
  await act("setAside", { id: "T1", status: "blocked", reason: "Not now." });
  expect(await view("cards")).toMatchObject([{ status: "blocked", note: "Not now." }]);
  expect((await box.json("status")).seats[0]).toMatchObject({ state: "free", pid: null });
  for (const on of [true, false]) {
    expect(await act("pulse", { on })).toMatchObject({ ok: true });
    expect((await view("crew")).pulse).toBe(on);
  }
});

test.for(["blocked", "dropped"])("a task that is set to %s loses its agent, and the queue moves on", async (status) => {
  const box = crew(["T1", "T2"], { limits: { workers: 1 } });
  script(box, "T1", `echo $$ > "$WORK/pid"; ${HOLD}`);
  await box.ok("dispatch", "T1");
  await box.ok("dispatch", "T2", "--queue");
  const pid = Number(await written(box, "T1", "pid"));
  expect((await box.json("set", "T1", "--status", status, "--agent", "nobody")).ok).toBe(false);
  expect(process.kill(pid, 0)).toBe(true);
  await box.ok("set", "T1", "--status", status);
  await expect.poll(() => box.processes().map((each) => each.pid)).not.toContain(pid);
  expect((await box.json("show", "T2")).task.status).not.toBe("todo");
});

test("the live socket sends a view, then only what changes, and says when the config breaks", async () => {
  const box = crew(["T1", "T2", "T3"]);
  const { url, headers } = await serveBoard(box);
  const socket = new WebSocket(`${url.replace("http", "ws")}/api/live`, { headers });
  onTestFinished(() => socket.terminate());
  const texts = { cards: "", needs: "" };
  const sent: string[] = [];
  socket.on("message", (data) => {
    const { key, head, middle, tail } = JSON.parse(String(data));
    texts[key] = texts[key].slice(0, head) + middle + texts[key].slice(texts[key].length - tail);
    if (key === "cards") sent.push(middle);
  });
  await once(socket, "open");
  for (const name of Object.keys(texts))
    socket.send(JSON.stringify({ key: name, request: { project: "home", name, of: "" } }));
  await expect.poll(() => texts.cards).toContain("Do T3");
  await box.ok("set", "T2", "--title", "Do T2 😀");
  await expect.poll(() => JSON.parse(texts.cards).view[1].title).toBe("Do T2 😀");
  expect(sent.slice(1)).toEqual([" 😀"]);
  // A folder that is replaced, as git may do, must be watched anew.
  const task = (title: string) => ({ "docs/team/tasks/T1.md": brief({ id: "T1", title }) });
  box.write({ "docs/team/tasks": null });
  await expect.poll(() => JSON.parse(texts.cards).view).toEqual([]);
  for (const title of ["Back again", "Edited in place"]) {
    box.write(task(title));
    await expect.poll(() => texts.cards, { timeout: 25_000 }).toContain(title);
  }
  box.write({ ".team/config.yaml": "format: 1\ngatse: []\n" });
  await expect.poll(() => texts.needs).toContain("gatse");
  expect(JSON.parse(texts.cards).view).toHaveLength(1);
});
