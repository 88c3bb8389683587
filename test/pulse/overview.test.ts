import { expect, test } from "vitest";
import { brief, project } from "../support/sandbox.ts";
import { crew, HOLD, promptOf, script } from "../support/worker.ts";

function task(id: string, fields: object = {}) {
  return { [`docs/team/tasks/${id}.md`]: brief({ id, title: `Do ${id}`, ...fields }) };
}

test("status names each need with its command, most blocking first, and says why a task waits", async () => {
  const files = {
    ...task("T1", { scope: ["src/**"] }),
    ...task("T3", { scope: ["src/auth/**"] }),
    ...task("T4", { deps: ["T2"] }),
    ...task("T5", { deps: ["T4", "T6"] }),
    ...task("T6", { status: "dropped" }),
    "docs/team/tasks/T7.md": "---\nid: T7\ntitle: [\n---\n",
  };
  const box = crew(["T2"], {}, files);
  script(box, "T1", HOLD);
  script(box, "T2", "echo No luck; exit 3");
  await box.ok("dispatch", "T1");
  await box.ok("dispatch", "T2");
  await box.team("wait", "T2");
  await promptOf(box, "T1");
  await box.ok("ask", "owner", "Red or \x1b[31mblue?", { as: "dev" });
  await box.ok("say", "pm", "Hello.");
  const status = await box.json("status");
  expect(status).toMatchObject({
    pulse: { running: false, pid: null },
    seats: [
      { name: "dev", state: "working", task: "T1", worktree: expect.any(String), pid: expect.any(Number) },
      { name: "ops", state: "dead", task: "T2", exitCode: 3 },
    ],
    needs: [
      { kind: "dead", blocks: 2, message: expect.stringContaining("No luck"), next: "team resume ops" },
      { kind: "question", for: "owner", message: "dev asks owner: Red or blue?" },
      { kind: "pm-down" },
      { kind: "ledger", message: expect.stringContaining("T7.md:") },
      { kind: "ledger", next: "team set T5 --remove-dep T6" },
    ],
  });
  expect((await box.json("digest")).needs).toEqual(status.needs);
  expect((await box.ok("status")).stdout).toContain("The scope of T3 overlaps that of T1.");

  const watch = box.start(["status", "--watch"]);
  await expect.poll(() => watch.seen.stdout).toContain("dev asks owner");
  box.write({ "docs/team/tasks/T1.md": null });
  await expect.poll(() => watch.seen.stdout).toMatch(/brief that has gone.*\n.*Copy \S+brief\.md back/);
});

test("a busy day's digest stays under 2,000 characters, with tokens and cost as in show", async () => {
  const long = "a reason that goes on and on ".repeat(9);
  const many = Array.from({ length: 30 }, (_, n) => ({
    ...task(`B${n}`, { status: "blocked", reason: long }),
    ...task(`D${n}`, { status: "done", title: long, finished: new Date(Date.now() - n * 60_000).toISOString() }),
    ...task(`R${n}`, { deps: n < 3 ? ["B7"] : [] }),
  }));
  const box = project({}, Object.assign({}, ...many));
  await box.ok("status");
  const usage = JSON.stringify({ one: { inputTokens: 120_000, outputTokens: 4000, cost: 0.5 } });
  box.write({ [box.state("work/d0/usage.json")]: usage, [box.state("work/d1/usage.json")]: usage });
  const { stdout } = await box.ok("digest");
  expect(stdout.length).toBeLessThan(2000);
  expect(stdout).toMatch(/To decide\n {2}! B7 is blocked.*3 tasks wait behind it.*\n.*→ team set B7/);
  expect(stdout).toMatch(/Landed.*\n {2}D0 .*\$0\.50/);
  expect(stdout).toMatch(/Can start: R3, .* → team dispatch R3/);
  expect(stdout).toContain("240k tokens in, 8000 out, $1.00");
  expect((await box.ok("show", "D0")).stdout).toMatch(/used +120k tokens in, 4000 out, \$0\.50/);
});
