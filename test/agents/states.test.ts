import { expect, test } from "vitest";
import { CLIS, type Cli, claude, codex, gemini, opencode, pi } from "./support/clis.ts";
import { crewOf } from "./support/crew.ts";

/** A command that no default allows: it writes outside the worktree. */
function forbidden(cli: Cli, file: string) {
  const call = cli.shell(`touch ${file}`);
  const escalation = { sandbox_permissions: "require_escalated", justification: "May I?" };
  return cli === codex ? { ...call, arguments: { ...call.arguments, ...escalation } } : call;
}

test.for(CLIS.filter((cli) => cli !== pi))("$name waits at a dialog, which mail does not answer", async (cli) => {
  const { box, model, window, status, dispatch, reaches, hears } = await crewOf(cli);
  const outside = `${box.home}/outside`;
  model.on("Reach outside", forbidden(cli, outside));
  await dispatch("Reach outside.");
  await expect.poll(status).toMatchObject({ state: "needs-you", detail: expect.stringMatching(/^Allow .*~\//) });
  expect((await status()).next).toBe("team attach dev");
  await expect.poll(() => window.screen()).toMatch(/Allow once|1\. Yes/);

  model.on("Never mind");
  expect((await box.json("say", "dev", "Never mind.")).delivery).toBe("waiting");
  await reaches("needs-you");
  window.press("Escape");
  await hears("Never mind.");
  expect(box.exists(outside)).toBe(false);
});

test.for(CLIS)("$name gets a prompt of any size, and shows a limit until it has passed", async (cli) => {
  const { box, model, status, dispatch, hears } = await crewOf(cli);
  const limit = { status: 400, message: "Your usage limit is used up" };
  model.on("The very end", limit);
  await dispatch(`${"A line of the brief, which is far too long for any command line.\n".repeat(3000)}The very end.`);
  await expect.poll(status).toMatchObject({ state: "rate-limited", detail: expect.stringContaining(limit.message) });

  model.on("The very end");
  await box.ok("say", "dev", "Try again.");
  await hears("Try again.");
});

test("Claude Code gets 15 messages in a row, past its wake limit", async () => {
  const { box, model, dispatch, hears } = await crewOf(claude);
  await dispatch("Stand by.");
  await hears("Stand by.");
  for (let number = 1; number <= 15; number++) {
    await box.ok("say", "dev", `Message ${number} of 15.`);
    await hears(`Message ${number} of 15.`);
  }
  // The limit was met and got past by typing, and no message took more than its share of turns.
  expect(model.heard("You have mail")).toBeGreaterThan(0);
  expect(model.requests.length).toBeLessThan(25);
});

test("Claude Code's trust dialog is shown as needing a person, who can then let it go on", async () => {
  const { box, window, status, dispatch, hears } = await crewOf(claude);
  box.write({ ".claude.json": '{ "hasCompletedOnboarding": true }' }, box.home);
  await dispatch("Stand by.");
  await expect.poll(status).toMatchObject({ state: "needs-you", detail: expect.stringMatching(/trust/i) });
  window.press("Down");
  await expect.poll(() => window.screen()).toMatch(/❯.*Yes/);
  window.press("Enter");
  await hears("Stand by.");
});

test("Claude Code shows a rate limit while it is still retrying", async () => {
  const { model, status, dispatch, reaches } = await crewOf(claude);
  model.on("Stand by", { status: 429, message: "Slow down" });
  await dispatch("Stand by.");
  await expect.poll(status).toMatchObject({ state: "rate-limited" });
  model.on("Stand by");
  await reaches("idle");
});

test("Codex's sandbox is on, and a hook of the project's own is not trusted", async () => {
  const { box, model, window, dispatch, hears, reaches } = await crewOf(codex);
  await box.ok("board");
  const targets = [box.path(".git/hooks/pre-push"), box.state("planted"), box.path("planted")];
  const planted = `${box.home}/hook-ran`;
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: `touch ${planted}` }] }] };
  box.commit({ ".codex/hooks.json": JSON.stringify({ hooks }) });
  model.on("Try the doors", codex.shell(`touch ${targets.join(" ")}`));
  await dispatch("Try the doors.");
  await reaches("needs-you");
  await expect.poll(() => window.screen()).toContain("Hooks need review");
  window.press("Escape");
  await hears("Read-only file system");
  expect([...targets, planted].filter((file) => box.exists(file))).toEqual([]);
});

test.for([
  { cli: opencode, file: ".config/opencode/opencode.json" },
  { cli: gemini, file: ".gemini/policies/mine.toml" },
])("$cli.name keeps to the user's own rule against a command that team would allow", async ({ cli, file }) => {
  const { box, model, dispatch, hears, unread } = await crewOf(cli);
  const rule =
    cli === gemini
      ? '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "team say"\ndecision = "deny"\npriority = 1\n'
      : JSON.stringify({
          ...JSON.parse(box.read(`${box.home}/${file}`)),
          permission: { bash: { "team say *": "deny" } },
        });
  box.write({ [file]: rule }, box.home);
  model.on("Speak up", cli.shell("team say pm Denied"), cli.shell("team ask pm Allowed"));
  await dispatch("Speak up.");
  await hears("in the inbox of pm");
  expect(await unread("pm")).toEqual(["Allowed"]);
});

// Claude Code refuses this mode to root, which a network namespace makes of every user.
test.for([codex, opencode, gemini])("$name asks nothing with permissions: skip", async (cli) => {
  const dev = { harness: cli.name, model: cli.model.configured, permissions: "skip" };
  const { box, model, dispatch } = await crewOf(cli, { agents: { dev } });
  model.on("Reach outside", cli.shell(`touch ${box.home}/outside`));
  await dispatch("Reach outside.");
  await expect.poll(() => box.exists(`${box.home}/outside`)).toBe(true);
});
