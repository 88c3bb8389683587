import { expect, test } from "vitest";
import { pmMail } from "../support/mail.ts";
import { canConfine } from "../support/read-only.ts";
import { landedOn, pulseLogged, submit } from "../support/submit.ts";
import { COMMIT, crew, HOLD, promptOf, release, SCRIPTED, script, work, written } from "../support/worker.ts";

const GATES = { gates: ["true"] };
const ALONE = { ...GATES, agents: { dev: SCRIPTED } };
const SETUP = "echo >> ~/setups; echo Installing; cat needed";
const ASK = 'team ask pm "Which colour?"';
const GIVE_UP = 'team report --blocked --summary "I need the colour"';

test("a setup that fails is one need with its output, costs no restart or task, and goes on from a mended base", async () => {
  const box = crew(["T1", "T2", "T3", "T4"], { ...GATES, setup: SETUP });
  const { code, stdout, stderr } = await box.team("run");
  expect([code, box.read(`${box.home}/setups`)]).toEqual([1, "\n\n"]);
  expect(stderr.match(/Setup failed|lost its worker|blocked/g)).toEqual(["Setup failed"]);
  expect(stdout).toMatch(
    /Setup failed, so T1, T2 cannot start: `.*` exited with code 1.*\n +Installing\n +cat: needed.*\n.*team resume\nThen/s,
  );
  expect((await box.json("status")).needs).toMatchObject([{ kind: "setup", blocks: 2 }]);
  expect((await box.json("wait", "T1")).problems).toMatchObject([{ code: "setup-failed" }]);

  await box.ok("pulse", "up");
  await pulseLogged(box).toContain("Setup failed");
  expect(box.read(`${box.home}/setups`)).toBe("\n\n");
  box.commit({ needed: "" });
  for (const id of ["T1", "T2"]) await pulseLogged(box).toContain(`${id} is PASS`);
});

test("each run tries a failed setup once more", async () => {
  const box = crew(["T1"], { ...GATES, setup: "cat ~/needed" });
  expect((await box.json("run")).needs).toMatchObject([{ kind: "setup" }]);
  box.write({ [`${box.home}/needed`]: "" });
  expect((await box.ok("run")).stderr).not.toContain("Setup failed");
});

test("the answer to its question gets a blocked worker going", async () => {
  const box = crew(["T1"], GATES);
  script(box, "T1", `${ASK}; ${GIVE_UP}`, COMMIT);
  expect((await box.team("run")).output).toMatch(/^(?!.*team rework).*Until then it is blocked.*team say dev/s);
  expect((await box.ok("say", "dev", "Blue.")).stdout).toContain("Returned T1 to dev");
  expect(await promptOf(box, "T1", 2)).toContain("> Blue.");
  await box.ok("wait", "T1");
});

test("so does rework, which closes the question", async () => {
  const box = crew(["T1"], GATES);
  script(box, "T1", `${ASK}; ${GIVE_UP}`, HOLD);
  await box.team("run");
  await box.ok("rework", "T1", "Blue.");
  expect((await box.json("status")).needs).toEqual([]);
});

test("an answer that came too late for the worker returns its task, once", async () => {
  const box = crew(["T1"], GATES);
  script(box, "T1", `${ASK} > "$WORK/asked"; ${HOLD}; ${GIVE_UP}`, GIVE_UP);
  const run = box.start(["run", "--json"]);
  await written(box, "T1", "asked");
  await box.ok("say", "dev", "Blue.");
  release(box, "T1");
  expect(JSON.parse((await run.done).stdout).needs).toMatchObject([{ kind: "blocked" }]);
  expect(await promptOf(box, "T1", 2)).toContain("> Blue.");
  expect(box.read(`${box.home}/work/T1/launches`)).toBe("dev\ndev\n");
});

test("rework does not start a task that was blocked before it began, past its dependencies", async () => {
  const box = crew(["T1", "T2"]);
  await box.ok("set", "T2", "--add-dep", "T1", "--status", "blocked", "--reason", "Later");
  expect((await box.json("rework", "T2", "Go.")).problems).toMatchObject([{ code: "wrong-status" }]);
});

test("a refusal is no need once its cause is mended", async () => {
  const box = crew(["T1"], { ...GATES, agents: { dev: { harness: "command", command: ["worker"] } } });
  await submit(box, "T2", { "README.md": "Theirs.\n" });
  box.write({ "README.md": "Mine.\n" });
  await box.team("run");
  const refused = async () => (await box.json("status")).needs.map(({ task, seat }) => task ?? seat).sort();
  expect(await refused()).toEqual(["T2", "dev"]);
  box.git("checkout", "README.md");
  expect(await refused()).toEqual(["dev"]);
  box.write({ [`${box.bin}/worker`]: "#!/bin/sh\n" });
  expect([await refused(), landedOn(box)]).toEqual([[], []]);
});

test("wait gives up on a queued task once nothing is left that could make room", async () => {
  const box = crew(["T1", "T2"], { ...ALONE, limits: { idle: "300ms" } });
  script(box, "T1", `${HOLD}; ${COMMIT}`);
  await box.ok("dispatch", "T1");
  await box.ok("dispatch", "T2", "--queue");
  expect((await box.json("wait", "T2", "--timeout", "1")).problems).toMatchObject([{ code: "timeout" }]);
  release(box, "T1");
  expect(await box.json("wait", "T2")).toMatchObject({
    code: 1,
    problems: [
      {
        code: "no-turn",
        message: expect.stringContaining("dev has T1"),
        fix: expect.stringMatching(/team review T1$/),
      },
    ],
  });
  await box.ok("review", "T1");
  await box.ok("wait", "T2");
});

test("in standby, what team itself has for the PM waits, and none of it is lost", async () => {
  const box = crew(["T1", "T2"], GATES, { ".team/hooks/dispatch": "#!/bin/sh\nexit 3\n" });
  await box.ok("standby", "on");
  await box.ok("schedule", "add", "--in", "1ms", "--to", "pm", "--text", "Check the deploy");
  await box.ok("schedule", "run");
  for (const id of ["T1", "T2"]) await work(box, id);
  await expect
    .poll(() => box.processes().filter(({ pid }) => box.read(`/proc/${pid}/cmdline`).includes("run-hooks")))
    .toEqual([]);
  await box.ok("say", "pm", "Hello.");
  expect(await pmMail(box)).toEqual(["Hello."]);
  expect((await box.ok("standby")).stdout).toContain("2 messages");
  await box.ok("standby", "off");
  expect(await pmMail(box)).toEqual(["Check the deploy", expect.stringContaining("exited 3"), "Hello."]);
});

test.runIf(canConfine)(
  "with no file watches left, the pulse works on, and it, its status and doctor say so",
  async () => {
    const box = crew([], GATES);
    // The limit is that of a namespace of our own.
    const starved = async (command: string) =>
      (await box.spawn("unshare", ["-r", "bash", "-c", `echo 0 > /proc/sys/user/max_inotify_watches; ${command}`]).done)
        .stdout;
    await starved("team pulse up");
    await pulseLogged(box).toContain("run out of file watches");
    await submit(box, "T1", { "one.txt": "1" });
    expect(await starved("team pulse status")).toContain("sysctl fs.inotify.max_user_watches");
    expect(await starved("team doctor")).toContain("run out of file watches");
    await pulseLogged(box).toContain("T1 is PASS");
  },
);

test.for([
  ["pulse", "status"],
  ["pulse"],
  ["schedule", "list"],
  ["meeting", "list"],
  ["config", "get"],
  ["hub", "agents"],
])("--json may come before the subcommand of %s", async ([group = "", ...rest]) => {
  expect(JSON.parse((await crew().ok(group, "--json", ...rest)).stdout).ok).toBe(true);
});
