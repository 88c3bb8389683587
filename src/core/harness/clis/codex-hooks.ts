import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { refuse } from "#system/problems.ts";
import { version } from "#system/self.ts";
import { oneLine } from "#system/text.ts";
import type { Launch } from "../harness.ts";
import { hookCommand } from "../launch-channel.ts";
import { cliCommand } from "../launching.ts";

const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop", "Interrupt"];

interface ListedHook {
  key: string;
  command?: string;
  currentHash: string;
}

/** JSON's strings are TOML's too. */
export const toml: (text: string) => string = JSON.stringify;

/** Only Codex knows how it hashes a hook, so its app server is asked. */
async function listHooks(launch: Launch, flags: string[]): Promise<ListedHook[]> {
  const [program, ...args] = cliCommand(launch, "codex", [...flags, "app-server"]);
  const server = spawn(program, args, { cwd: launch.cwd, env: launch.env, timeout: 60_000 });
  let complaint = "";
  server.on("error", (error) => (complaint = error.message));
  server.stderr.on("data", (text) => (complaint += text));
  server.stdin.on("error", () => {});
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "team", version } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [launch.cwd] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  const ended = new Promise((resolve) => server.on("close", resolve));
  let hooks: ListedHook[] | undefined;
  for await (const line of createInterface(server.stdout)) {
    const answer = line.startsWith("{") ? JSON.parse(line) : {};
    if (answer.id !== 2) continue;
    hooks = answer.result?.data[0]?.hooks;
    complaint += answer.error?.message ?? "";
    server.stdin.end();
  }
  await ended;
  return (
    hooks ?? refuse("harness-failed", `Codex did not list its hooks. ${oneLine(complaint, 400)}`, "Run: team doctor")
  );
}

/** The flags that add our hooks and trust them, and no others, for this launch. */
export async function trustedHookFlags(launch: Launch, channel: string): Promise<string[]> {
  const command = hookCommand(channel);
  const flags = EVENTS.flatMap((event) => [
    "-c",
    `hooks.${event}=[{hooks=[{type="command",command=${toml(command)}}]}]`,
  ]);
  const trust = (await listHooks(launch, flags))
    .filter((hook) => hook.command === command)
    .map(({ key, currentHash }) => `${toml(key)}={trusted_hash=${toml(currentHash)}}`);
  return [...flags, "-c", `hooks.state={${trust.join(",")}}`];
}
