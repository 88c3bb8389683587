import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { landedOn } from "../support/submit.ts";

const FIXTURE = join(import.meta.dirname, "../fixtures/format-1");

async function storedProject() {
  const box = sandbox();
  await box.spawn("git", ["fast-import", "--quiet"], { input: readFileSync(join(FIXTURE, "history.txt"), "utf8") })
    .done;
  box.git("reset", "-q", "--hard");
  cpSync(join(FIXTURE, "ledger"), box.root, { recursive: true });
  box.write({ ".git/team-id": "stored\n" });
  cpSync(join(FIXTURE, "state"), box.state(), { recursive: true });
  for (const name of readdirSync(box.state(), { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".json")) continue;
    const text = box.read(box.state(name)).replaceAll("STATE", box.state()).replaceAll("ROOT", box.root);
    box.write({ [box.state(name)]: text });
  }
  return box;
}

test("a ledger and a state folder of format 1 open whole, and the approved task lands", async () => {
  const box = await storedProject();
  const [board, status, inbox, shown, schedules, guests] = await Promise.all(
    ["board", "status", "inbox --as pm", "show T5", "schedule list", "hub agents"].map((line) =>
      box.json(...line.split(" ")),
    ),
  );
  expect(board.problems).toEqual([]);
  expect(board.tasks.map((task: { status: string }) => task.status).join(" ")).toBe(
    "done done review wip todo blocked dropped done",
  );
  expect(status.seats).toContainEqual(expect.objectContaining({ name: "dev", state: "stopped", task: "T4" }));
  expect(inbox.messages).toMatchObject([
    { from: "dev", kind: "question", task: "T4" },
    { text: "Land the notice today." },
  ]);
  expect(shown.thread).toMatchObject([{ text: "Keep the <title> short." }]);
  expect(schedules.schedules).toMatchObject([{ name: "morning", cron: "0 9 * * *" }]);
  expect(JSON.stringify(guests)).toContain('"name":"laptop"');
  expect((await box.json("say", "dev", "French", { as: "pm" })).message.replyTo).toBe(inbox.messages[0].id);

  await box.ok("merge", "T3");
  expect(landedOn(box)).toEqual(["T1", "T2", "T3"]);
  expect(box.read("docs/team/reviews/T3.md")).toContain("The root is the right place.");
  expect(box.git("status", "--porcelain")).toBe("");
  expect((await box.ok("audit")).stdout).toContain("3 tasks proved");
});
