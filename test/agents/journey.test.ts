import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIS, gemini, opencode } from "./support/clis.ts";
import { crewOf } from "./support/crew.ts";
import { TOKENS } from "./support/model.ts";

const FILES = {
  "check.sh":
    '[ ! -e greeting.txt ] || grep -qx hello greeting.txt || { echo "the greeting is $(cat greeting.txt)"; exit 1; }\n',
  ".gemini/settings.json": '{ "ui": { "hideBanner": true } }\n',
};

test.for(CLIS)("$name takes a task from dispatch to merge", async (cli) => {
  const crew = await crewOf(cli, { gates: ["bash check.sh"] }, FILES);
  const { box, model, window, status, reaches, hears } = crew;
  const attempt = (greeting: string) => [
    async () => cli.write(join((await status()).worktree, "greeting.txt"), `${greeting}\n`),
    cli.shell("bash check.sh"),
    cli.shell("git add -A && git commit -m Greet"),
    cli.shell('team report --summary "All tests pass"'),
  ];
  const reports = () => expect.poll(async () => (await box.json("show", "T1")).task.status).toBe("review");
  model.on("Write the greeting", ...attempt("helo"));

  // A false claim, made with no dialog on the way.
  await crew.dispatch("Write the greeting.");
  await reports();
  await reaches("idle");
  expect(model.requests.at(-1)?.model).toBe(cli.model.requested);
  expect((await box.json("review", "T1")).review).toMatchObject({ verdict: "FAIL", reason: "gate" });

  // Rework goes to the same process, which is killed in the middle of its turn.
  const { pid } = await status();
  model.on("T1 is back with you", cli.shell('team say pm "On it"'), () => new Promise(() => {}));
  await box.ok("rework", "T1");
  await expect.poll(() => model.heard("in the inbox of pm")).toBe(1);
  expect(await crew.unread("pm")).toEqual(["On it"]);
  expect(model.heard("Write the greeting")).toBe(1);
  expect(model.heard("the greeting is helo")).toBeGreaterThan(1);
  expect(await status()).toMatchObject({ pid, state: "working", doing: expect.stringContaining("team say pm") });
  process.kill(pid, "SIGKILL");
  await reaches("dead");

  // The new process has the old conversation.
  model.on("It was begun before");
  await box.ok("resume");
  await hears("It was begun before");
  expect(model.heard("Write the greeting")).toBe(2);
  // opencode can end its turn before it has drawn anything, and drops the keys that come until then.
  await expect.poll(() => window.screen()).toContain("Finished.");

  // Mail leaves a half-typed draft alone.
  await window.type("half a thought");
  model.on("Spell it hello", ...attempt("hello"));
  await box.ok("say", "dev", 'Spell it hello, with "quotes", $(date) and ünïcode.');
  if (cli === gemini) {
    // It can only be typed to, so the mail waits for the box to be empty.
    await expect.poll(async () => (await box.json("say", "dev", "Are you there?")).delivery).toBe("waiting");
    expect(window.screen()).toContain("half a thought");
    expect(model.heard("Spell it hello")).toBe(0);
    window.press("C-u");
  }
  await reports();
  await hears("$(date) and ünïcode.");
  expect(model.heard("half a thought")).toBe(0);
  if (cli !== gemini) expect(window.screen()).toContain("half a thought");

  // Every reply is counted once, across the kill. The one that it cut short never came.
  const usage = async () => (await box.json("show", "T1")).usage;
  await expect.poll(async () => (await usage()).outputTokens).toBe((model.requests.length - 1) * TOKENS.output);
  if (["pi", "claude", "opencode"].includes(cli.name)) expect((await usage()).cost).toBeGreaterThan(0);

  await box.ok("merge", "T1");
  expect(box.read("greeting.txt")).toBe("hello\n");
  expect(box.git("show", "--format=", "--name-only", "main", "--", ":!docs/team")).toBe("greeting.txt");
  expect(box.git("for-each-ref", "refs/team/saved")).toBe("");
  await box.ok("down");
  await expect.poll(() => box.processes()).toEqual([]);
});

test("opencode starts a new conversation where the old one has been deleted", async () => {
  const { box, model, dispatch, hears } = await crewOf(opencode);
  await dispatch("Write the greeting.");
  await hears("Write the greeting");
  await box.ok("stop", "dev");
  box.write({ ".local/share/opencode": null }, box.home);
  await box.ok("resume", "dev");
  await hears("It was begun before");
  expect(model.heard("Write the greeting")).toBe(1);
});
