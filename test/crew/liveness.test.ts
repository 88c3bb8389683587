import { expect, test } from "vitest";
import { type Sandbox, TEAM } from "../support/sandbox.ts";
import { seatOf, tmux } from "../support/windows.ts";
import { COMMIT, crew, HOLD, script, written } from "../support/worker.ts";

/** Starts a child that leaves its session and its parent, and ignores a hang-up. */
const STRAYING = `echo draft > draft; (setsid nohup sleep 600 >/dev/null 2>&1 & echo $! > "$WORK/stray"); ${HOLD}`;

const runs = (box: Sandbox, pid: number) => box.processes().some((process) => process.pid === pid);

test("a worker that dies leaves its exit code and last output, without secrets", async () => {
  const box = crew();
  script(box, "T1", String.raw`seq 500; printf '\033[31mout of %s\n' "$API_KEY"; exit 7`);
  await box.ok("dispatch", "T1", { env: { API_KEY: "sesame-42" } });
  const { code, seat } = await box.json("wait", "T1");
  expect({ code, ...seat }).toMatchObject({ code: 1, state: "dead", exitCode: 7, pid: null, next: "team resume dev" });
  expect(seat.output).toMatch(/^4\d\d\n.*\n500\nout of \[redacted\]$/s);
  expect((await box.ok("peek", "T1")).stdout).toContain("500\nout of ");
});

test.each([
  ["the agent", "was killed by SIGKILL"],
  ["its runner", "was killed"],
  ["tmux", "tmux server was closed"],
])("after kill -9 of %s, resume ends what is left and keeps the files", async (victim, cause) => {
  const box = crew();
  script(box, "T1", STRAYING, COMMIT);
  await box.ok("dispatch", "T1");
  const stray = Number(await written(box, "T1", "stray"));
  let { pid } = await seatOf(box, "T1");
  if (victim !== "the agent")
    pid = Number(await tmux(box, "display", "-p", victim === "tmux" ? "#{pid}" : "#{pane_pid}"));
  expect(runs(box, pid)).toBe(true);
  process.kill(pid, "SIGKILL");
  expect((await box.json("wait", "T1")).seat).toMatchObject({ state: "dead", detail: expect.stringContaining(cause) });
  await box.ok("resume");
  expect(runs(box, stray)).toBe(false);
  await box.ok("wait", "T1");
  expect(box.git("show", "task/T1-do-t1:draft")).toBe("draft");
});

test("a silent worker is stalled, and resume replaces it when it is named", async () => {
  const box = crew(["T1"], { limits: { stall: "200ms" } });
  script(box, "T1", STRAYING, COMMIT);
  await box.ok("dispatch", "T1");
  await written(box, "T1", "stray");
  await expect.poll(async () => (await seatOf(box, "T1")).state).toBe("stalled");
  expect((await box.json("resume")).resumed).toEqual([]);
  await expect.poll(async () => (await box.json("resume", "dev")).resumed).toHaveLength(1);
  await box.ok("wait", "T1");
});

test("stop and down end everything of their own, with a broken config and the base not checked out", async () => {
  const box = crew(["T1", "T2"]);
  for (const id of ["T1", "T2"]) {
    script(box, id, STRAYING);
    await box.ok("dispatch", id);
  }
  const [first = 0, second = 0] = (await Promise.all(["T1", "T2"].map((id) => written(box, id, "stray")))).map(Number);
  const gate = box.spawn("sleep", ["600"], { env: { TEAM_TREE: "gate" } });
  const bystander = box.spawn("sleep", ["600"]).child.pid;
  box.write({ [box.state("processes/gate.json")]: '{"mark":"gate"}', ".team/config.yaml": "agents: [oops\n" });
  box.git("switch", "-qc", "elsewhere");

  expect(await box.json("stop", "dev")).toMatchObject({ task: "T1", wasRunning: true });
  expect([runs(box, first), runs(box, second)]).toEqual([false, true]);
  expect((await box.json("down")).seats).toEqual(["ops"]);
  await gate.done;
  expect(box.processes().map(({ pid }) => pid)).toEqual([bystander]);
  expect((await box.ok("down")).stdout).toContain("Nothing was running");
});

test("attach shows the seat's window from inside the user's own tmux", async () => {
  const box = crew();
  script(box, "T1", `echo "hello from $TEAM_SEAT"; ${HOLD}`);
  await box.ok("dispatch", "T1");
  expect((await box.json("attach", "dev")).problems[0].code).toBe("no-terminal");
  const users = (...args: string[]) => box.spawn("tmux", ["-S", `${box.dir}/users`, ...args]).done;
  await users("-f", "/dev/null", "new-session", "-d", process.execPath, TEAM, "attach", "dev");
  await expect.poll(async () => (await users("capture-pane", "-p")).stdout).toContain("hello from dev");
});
