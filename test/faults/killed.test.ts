import { join } from "node:path";
import { expect, test } from "vitest";
import { brief, project, type Sandbox, TEAM } from "../support/sandbox.ts";

const TASK = { "docs/team/tasks/T1.md": brief({ id: "T1", title: "One" }) };

/** Kills the command after a file operation, and runs it again. Gives the second run's document. */
async function killedOnce(box: Sandbox, after: string, ...args: string[]) {
  const words = ["-r", join(import.meta.dirname, "die-after.cjs"), TEAM, ...args, "--json"];
  expect((await box.spawn(process.execPath, words, { env: { DIE_AFTER: after } }).done).code).toBeNull();
  return JSON.parse((await box.ok(...args, "--json")).stdout);
}

test("a command that was killed once its work was stored adds nothing twice", async () => {
  const box = project({}, TASK);
  expect((await killedOnce(box, "^link.*T2-two.md$", "task", "--title", "Two")).task.id).toBe("T2");
  expect(box.read("docs/team/BOARD.md")).toContain("Two");
  expect((await killedOnce(box, "DECISIONS.md$", "decide", "Tabs", "--why", "Habit")).decision.id).toBe("D1");
  await killedOnce(box, "tasks/T1.md$", "set", "T1", "--accept", "make check");
  expect(box.read("docs/team/tasks/T1.md").match(/make check/g)).toHaveLength(1);
  const schedule = ["schedule", "add", "--in", "9h", "--to", "pm", "--text", "Look"];
  expect((await killedOnce(box, "s1.yaml$", ...schedule)).schedule.name).toBe("s1");
  expect((await killedOnce(box, "^rename.*guests/ada", "hub", "add", "ada")).token).toBeTruthy();
  expect(box.git("status", "--porcelain", "-uall")).not.toContain("draft");
});

test("words are stored once after a kill, and twice when they are said twice", async () => {
  const box = project({}, TASK);
  await killedOnce(box, "^write.*threads/.*draft$", "note", "T1", "Mind the gap");
  expect(box.read("docs/team/threads/T1.md").match(/Mind the gap/g)).toHaveLength(1);
  expect(box.git("status", "--porcelain", "-uall")).not.toContain("draft");

  await box.ok("ask", "owner", "First?", { as: "pm" });
  const second = await box.json("ask", "owner", "Second?", { as: "pm" });
  const first = await killedOnce(box, "^link.*pm/in/", "say", "pm", "Yes");
  const again = await box.json("say", "pm", "Yes");
  expect(again.message.replyTo).toBe(second.message.id);
  const { messages } = await box.json("inbox", "--as", "pm");
  expect(messages.map(({ id }: { id: string }) => id)).toEqual([first.message.id, again.message.id]);
});

test("a meeting is opened, and a turn taken, once", async () => {
  const [box, other] = [project(), project()];
  await killedOnce(box, "^rename.*meetings/M1", "meeting", "open", other.root, "Who owns it?");
  await killedOnce(box, "^rename.*meetings/M1", "meeting", "say", "M1", "We do");
  expect((await box.json("meeting", "list")).meetings).toHaveLength(1);
  expect((await box.ok("meeting", "read", "M1")).stdout.match(/We do/g)).toHaveLength(1);
});
