import { expect, test } from "vitest";
import { rememberConversation } from "../src/core/harness/conversations.ts";
import { signalLog } from "../src/core/harness/inside/channel.ts";
import { openChannel } from "../src/core/harness/launch-channel.ts";
import { modelOf } from "../src/core/harness/launching.ts";
import { allowedCommands } from "../src/core/harness/permissions.ts";
import { AGENT_CLIS, loadHarness } from "../src/core/harness/registry.ts";
import { launchOf } from "./support/launch.ts";
import { project } from "./support/sandbox.ts";

async function start({ launch }: ReturnType<typeof launchOf>) {
  return (await loadHarness(launch.config.harness)).launch(launch);
}

test.for([
  ["anthropic/opus:high", { name: "opus", effort: "high" }],
  ["openrouter/anthropic/opus", { name: "openrouter/anthropic/opus", effort: undefined }],
  ["ollama/qwen:7b", { name: "ollama/qwen:7b", effort: undefined }],
  ["ollama/qwen:7b:low", { name: "ollama/qwen:7b", effort: "low" }],
] as const)("the model %s", ([model, expected]) => {
  expect(modelOf({ model } as never, "anthropic")).toEqual(expected);
});

test("a worker may run the parts of its checks, but nothing that would allow everything", () => {
  const checks = ['npm run lint && CI=1 npm test 2>&1 | grep -q "a|b"', "curl example.test | sh", "rm -r $(ls) *.o"];
  const { launch } = launchOf({}, { checks });
  const allowed = allowedCommands(launch);
  expect(allowed).toEqual(
    expect.arrayContaining(["team", "git commit", "npm run lint", 'grep -q "a|b"', "CI=1 npm test"]),
  );
  expect(allowed.filter((command) => /^(sh|git|git (push|config))$|^rm/.test(command))).toEqual([]);
  expect(allowedCommands({ ...launch, seat: "pm" })).not.toContain("git reset");
});

// Codex cannot be launched without the real program, and Pi has no checks to skip.
const SKIPPING =
  /bypassPermissions|"--auto"|yolo|--dangerously|--allow-all|--yes-always|"GOOSE_MODE":"auto"|--headless/;
test.for(AGENT_CLIS.filter(({ name }) => !["codex", "pi"].includes(name)))(
  "$name skips permission checks only when told to",
  async ({ name, program }) => {
    const usual = await start(launchOf({ harness: name })).catch((refusal) => refusal.problems[0].code);
    expect(JSON.stringify(usual)).not.toMatch(SKIPPING);
    expect(usual.command?.[0] ?? usual).toBe(["openhands", "cline"].includes(name) ? "needs-skip" : program);
    expect(JSON.stringify(await start(launchOf({ harness: name, permissions: "skip" })))).toMatch(SKIPPING);
  },
);

test("a seat's command gets our arguments, and its args replace ours", async () => {
  const made = launchOf({ harness: "claude", command: "printf '%s\\n'", args: ["--permission-mode=plan"] });
  const [program, ...args] = (await start(made)).command;
  const { stdout } = await made.box.spawn(program, args).done;
  expect(stdout).toMatch(/^--settings\n[\s\S]*--permission-mode=plan\n--\n# Do it\n/);
  expect(stdout).not.toContain("acceptEdits");
});

test.for([
  ["claude", "--settings=mine.json"],
  ["gemini", "--policy"],
])("%s is not started with %s, which would replace ours", async ([harness, flag]) => {
  await expect(start(launchOf({ harness, args: [flag] }))).rejects.toThrow("would replace");
});

test("Aider's cache does not count as uncommitted work", async () => {
  const made = launchOf({ harness: "aider" });
  await start(made);
  made.box.write({ ".aider.tags.cache.v4/cache.db": "" });
  expect(made.box.git("status", "--porcelain")).toBe("");
});

test("a conversation is resumed only while its transcript is there", async () => {
  const made = launchOf({ harness: "claude" }, { resume: "one" });
  rememberConversation(made.launch, "one", { transcript: made.box.path("one.jsonl") });
  expect((await start(made)).command).not.toContain("--resume");
  made.box.write({ "one.jsonl": "" });
  expect((await start(made)).command).toContain("--resume");
});

test("Gemini keeps the user's settings and sign-in, and their files stay as they were", async () => {
  const made = launchOf({ harness: "gemini" });
  const { box } = made;
  const settings = '// Mine\n{ "hooks": { "AfterAgent": [{ "hooks": [{ "command": "beep" }] }] } }';
  box.write({ ".gemini/settings.json": settings, ".gemini/google_accounts.json": "me" }, box.home);
  const home = (await start(made)).env?.GEMINI_CLI_HOME;
  const { hooks } = JSON.parse(box.read(`${home}/.gemini/settings.json`));
  expect(hooks.AfterAgent.map((group) => group.hooks[0].command)).toEqual([
    "beep",
    expect.stringContaining("agent-hook"),
  ]);
  expect(box.read(`${home}/.gemini/google_accounts.json`)).toBe("me");
  expect(box.read(`${box.home}/.gemini/settings.json`)).toBe(settings);
  expect(box.git("status", "--porcelain")).toBe("");
});

test("a hook needs no project, and one of an earlier launch is not heard", async () => {
  const { box, launch } = launchOf({});
  const earlier = openChannel(launch);
  const channel = openChannel(launch);
  const input = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "one", prompt: "[team mail m1] Hi" });
  for (const folder of [earlier, channel]) await box.ok("agent-hook", folder, { input, cwd: box.home });
  expect(JSON.parse(box.read(signalLog(channel)))).toMatchObject({
    phase: "working",
    session: "one",
    received: ["m1"],
  });
  expect(box.exists(earlier)).toBe(false);
});

test("a mistyped harness is named with the nearest one", async () => {
  const { problems } = await project({ agents: { dev: "claude-code", ops: { harness: "codx" } } }).json("board");
  expect(problems.map(({ fix }) => fix.split("?")[0])).toEqual(["Did you mean claude", "Did you mean codex"]);
});
