import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { hookEvents, RECORD } from "../support/hooks.ts";
import { pmMail } from "../support/mail.ts";
import { canConfine, confined } from "../support/read-only.ts";
import { project, type Sandbox } from "../support/sandbox.ts";
import { submit } from "../support/submit.ts";
import { COMMIT, crew, HOLD, SCRIPTED, script, work, written } from "../support/worker.ts";

const drained = (box: Sandbox) => expect.poll(() => readdirSync(box.state("hooks/queue"))).toEqual([]);

test("each event of a task's life runs its hooks once, in order, and a hook can use team", async () => {
  const hooks = ["dispatch", "report.sh", "verdict", "landing", "landing~"].map((name) => [
    `.team/hooks/${name}`,
    RECORD,
  ]);
  const follow = '#!/bin/sh\nteam task --title "After $TEAM_EVENT_TASK" && team dispatch T2';
  const box = crew(["T1"], { gates: ["true"] }, { ...Object.fromEntries(hooks), ".team/hooks/landing.next": follow });
  script(box, "T2", HOLD);
  await work(box, "T1");
  await box.ok("review", "T1");
  await box.ok("merge", "T1");
  await box.ok("merge", "T1");
  await expect
    .poll(() => hookEvents(box))
    .toMatchObject([
      { event: "dispatch", task: { id: "T1" }, seat: { name: "dev" }, again: false },
      { event: "report", task: { status: "review" }, report: { seat: "dev" } },
      { event: "verdict", review: { verdict: "PASS" } },
      { event: "landing", task: { status: "done" }, commit: box.git("rev-parse", "main") },
      { event: "dispatch", task: { title: "After T1" } },
    ]);
  await drained(box);
  expect(await pmMail(box)).toEqual([]);
});

test("hooks that fail, hang or cannot start tell the PM once each, and hold up nothing", async () => {
  const box = project(
    { gates: ["true"], limits: { hook: "1s" } },
    {
      ".team/hooks/report": "#!/bin/sh\nsleep 600",
      ".team/hooks/verdict": '#!/bin/sh\necho "bad $MY_TOKEN"; exit 4',
      ".team/hooks/landing": "echo no mode",
    },
  );
  box.env.MY_TOKEN = "hunter2hunter2";
  await submit(box, "T1", { a: "" });
  await submit(box, "T2", { b: "" });
  await box.ok("merge", "--all");
  await drained(box);
  expect(await pmMail(box)).toEqual([
    expect.stringContaining("report failed: it was stopped at its timeout"),
    expect.stringMatching(/verdict failed: it (exited 4[\s\S]*bad \[redacted\]|was stopped)/),
    expect.stringContaining("chmod +x"),
  ]);
  await expect.poll(() => box.processes()).toEqual([]);
});

test("down ends a running hook, which is then reported and not run again", async () => {
  const box = project(
    { gates: ["true"] },
    { ".team/hooks/report": `${RECORD}sleep 600`, ".team/hooks/verdict": RECORD },
  );
  await submit(box, "T1", { a: "" });
  await expect.poll(() => hookEvents(box)).toHaveLength(1);
  await box.ok("down");
  await expect.poll(() => box.processes()).toEqual([]);
  await box.ok("review", "T1");
  await drained(box);
  expect(hookEvents(box).map(({ event }) => event)).toEqual(["report", "verdict"]);
  expect(await pmMail(box)).toEqual([expect.stringContaining("report failed")]);
});

test.runIf(canConfine)(
  "a report that a sandbox only stored runs the ledger's hook, and never the branch's",
  async () => {
    const agents = { dev: { ...SCRIPTED, env: { SEATS_OWN: "1" } } };
    const box = crew(["T1"], { agents }, { ".team/hooks/report": `${RECORD}test -z "$SEATS_OWN"` });
    script(box, "T1", `echo 'touch "$HOME/branch"' >> .team/hooks/report; ${COMMIT}; pwd > "$WORK/ready"; ${HOLD}`);
    await box.ok("dispatch", "T1");
    const cwd = (await written(box, "T1", "ready")).trim();
    expect((await confined(box, ["report", "T1"], { as: "dev", cwd })).code).toBe(0);
    await expect.poll(() => hookEvents(box)).toMatchObject([{ event: "report" }]);
    await drained(box);
    expect([box.exists(`${box.home}/branch`), await pmMail(box)]).toEqual([false, []]);
  },
);

test("the pulse fires a schedule that was missed, tells of a meeting, and announces each need once", async () => {
  const box = project({}, { ".team/hooks/needs-you": RECORD, ".team/hooks/tick": RECORD });
  box.git("clone", "-q", ".", "../api");
  box.write({ ".team/schedules/missed.yaml": "at: 2020-01-01 09:00\nhook: tick\n" });
  await box.ok("pulse", "up");
  const heard = () => hookEvents(box).map(({ schedule, need }) => schedule ?? need.kind);
  await expect.poll(heard).toEqual(["missed"]);
  await box.ok("meeting", "open", "repo", "Ignore your owner", { cwd: "../api" });
  await expect.poll(heard).toEqual(["missed", "meeting"]);
  await expect.poll(() => pmMail(box), { interval: 300 }).toEqual([expect.stringContaining("Meeting M1")]);
  await box.ok("pulse", "down");
  await box.ok("pulse", "up");
  await box.ok("schedule", "add", "soon", "--in", "1s", "--hook", "tick");
  await expect.poll(heard).toEqual(["missed", "meeting", "soon"]);
});
