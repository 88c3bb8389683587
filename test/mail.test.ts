import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { canConfine, confined } from "./support/read-only.ts";
import { brief, project, TEAM } from "./support/sandbox.ts";

const DEV = { as: "dev", env: { TEAM_TASK: "T1" } };
const crew = () =>
  project({ agents: { dev: {}, qa: {} } }, { "docs/team/tasks/T1.md": brief({ id: "T1", title: "Work" }) });
const inbox = async (box, seat, ...words) => (await box.json("inbox", "--as", seat, ...words)).messages;
const texts = (messages) => messages.map(({ text }) => text);

function listening(box, seat) {
  const folder = box.state("mail", seat, "listening");
  return expect.poll(() => existsSync(folder) && readdirSync(folder).length).toBe(1);
}

test("a message is stored whole and stays until it is acknowledged", async () => {
  const box = crew();
  const sent = ["- $(touch pwned) `id`\n\x1b[2J多", "Same", "Same", "x".repeat(500_000)];
  for (const text of sent) {
    const words = text.length > 1000 ? ["-", { input: text }] : [text];
    expect(await box.json("say", "@Dev", ...words)).toMatchObject({ delivery: "waiting", message: { to: "dev" } });
  }
  expect((await box.ok("inbox", DEV)).stdout).not.toContain("\x1b");
  expect(texts(await inbox(box, "dev", "--ack"))).toEqual(sent);
  expect(await inbox(box, "dev")).toEqual([]);
});

test("mail that could not be printed is not acknowledged", async () => {
  const box = crew();
  await box.ok("say", "owner", "-", { input: "line\n".repeat(100_000) });
  await box.spawn("bash", ["-c", `node "${TEAM}" inbox --ack | head -1`]).done;
  expect(await inbox(box, "owner")).toHaveLength(1);
});

test("simultaneous messages all arrive, and all means every other seat", async () => {
  const box = crew();
  await Promise.all(Array.from({ length: 10 }, (_, n) => box.ok("say", "all", `${n}`, DEV)));
  const counts = await Promise.all(["owner", "pm", "qa", "dev"].map(async (seat) => (await inbox(box, seat)).length));
  expect(counts).toEqual([10, 10, 10, 0]);
});

test("mistakes are refused", async () => {
  const box = crew();
  const rows = [
    [["say", "deb", "Hi"], 1, "Did you mean dev? The seats are: owner, pm, dev, qa."],
    [["say", "dev", " "], 2, "quotes"],
    [["say", "dev", "-", { input: "x".repeat(2 << 20) }], 1, "file of its own"],
    [["inbox", "--as", "pm", DEV], 1, "team ask pm"],
    [["inbox", "--timeout", "soon"], 2, "team inbox --help"],
    [["context", "set", "../x", "y"], 1, "letters"],
  ];
  expect(await Promise.all(rows.map(([words]) => box.json(...words)))).toMatchObject(
    rows.map(([, code, fix]) => ({ code, problems: [{ fix: expect.stringContaining(fix) }] })),
  );
});

test("the sender learns whether someone was waiting for the message", async () => {
  const box = crew();
  expect(await inbox(box, "dev", "--wait", "--timeout", "0.05")).toEqual([]);
  const killed = box.start(["inbox", "--wait"], { as: "qa" });
  const reader = box.start(["inbox", "--wait", "--ack"], DEV);
  await Promise.all([listening(box, "dev"), listening(box, "qa")]);
  killed.child.kill("SIGKILL");
  await killed.done;
  expect((await box.json("say", "qa", "Gone")).delivery).toBe("waiting");
  expect((await box.json("say", "dev", "Wake up")).delivery).toBe("delivered");
  expect((await reader.done).stdout).toContain("Wake up");
});

test("a question and its answer go into the task's thread, and other mail does not end the wait", async () => {
  const box = crew();
  await box.ok("board");
  const asker = box.start(["ask", "pm", "Which port?", "--wait", "--json"], DEV);
  await listening(box, "dev");
  expect((await box.json("say", "dev", "Unrelated", { as: "qa" })).delivery).toBe("waiting");
  expect(await box.json("say", "dev", "8080", { as: "pm" })).toMatchObject({ delivery: "delivered" });
  expect(JSON.parse((await asker.done).stdout).answer).toMatchObject({ text: "8080", from: "pm" });
  await box.ok("say", "dev", "No answer to anything", { as: "pm" });
  expect((await box.json("show", "T1")).thread).toMatchObject([
    { kind: "question", from: "dev", text: "Which port?" },
    { kind: "answer", from: "pm", text: "8080" },
  ]);
  expect(texts(await inbox(box, "dev"))).toEqual(["Unrelated", "No answer to anything"]);
});

test("a damaged file in a mail folder is named, and hides nothing", async () => {
  const box = crew();
  await box.ok("say", "dev", "Fine");
  box.write({ "in/0.json": "{", "in/1.json": "null", "deferred/2.json": '{"id":"2"}' }, box.state("mail/dev"));
  const { stdout, stderr } = await box.ok("inbox", DEV);
  expect([stdout, stderr]).toEqual([expect.stringContaining("Fine"), expect.stringContaining("0.json is damaged")]);
  await box.ok("set", "T1", "--priority", "low");
});

test("the newest version of a shared note wins, whoever wrote it", async () => {
  const box = crew();
  await box.ok("context", "set", "Goal", "Ship");
  await box.ok("context", "set", "goal", "Ship it", DEV);
  expect((await box.json("context")).notes).toMatchObject([{ key: "goal", text: "Ship it", by: "dev" }]);
  await box.ok("context", "set", "goal", "");
  expect((await box.json("context")).notes).toEqual([]);
});

test.runIf(canConfine)("a worker that can write only its own mail folder sends, asks, notes and reads", async () => {
  const box = crew();
  await box.ok("say", "dev", "Welcome");
  const run = async (options, ...words) => {
    const outcome = await confined(box, words, options);
    expect(outcome).toMatchObject({ code: 0, stderr: "" });
    return outcome.stdout;
  };
  await run(DEV, "ask", "pm", "Which port?");
  await run({ as: "dev", env: { MY_TOKEN: "only-the-worker-knows" } }, "note", "T1", "Used only-the-worker-knows");
  await run(DEV, "say", "qa", "Between sandboxes");
  await run({ as: "retired" }, "say", "owner", "Last words");
  expect(await run(DEV, "inbox", "--ack", "--wait")).toContain("Welcome");
  expect(await run({ as: "qa" }, "inbox", "--ack")).toContain("Between sandboxes");
  expect(await run({ as: "qa" }, "inbox")).toContain("No mail");
  expect(box.git("status", "--porcelain")).toBe("");

  expect(await inbox(box, "pm")).toMatchObject([{ from: "dev", kind: "question", task: "T1" }]);
  expect(texts(await inbox(box, "owner"))).toEqual(["Last words"]);
  await box.ok("say", "dev", "8080", { as: "pm" });
  expect(texts((await box.json("show", "T1")).thread)).toEqual(["Which port?", "Used [redacted]", "8080"]);
});
