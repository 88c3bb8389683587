import { existsSync, lstatSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import stripJsonComments from "strip-json-comments";
import { ifPresent, makeFolder, readText, writeJson } from "#system/files.ts";
import { inFile } from "#system/problems.ts";
import { statePath } from "../../project/project.ts";
import type { Launch } from "../harness.ts";
import { hookCommand } from "../launch-channel.ts";
import { allowedCommands, readableFolders } from "../permissions.ts";

// Gemini CLI has no flag for settings. It reads them from the worktree, where they would be the worker's changes, or
// from its home folder. So each seat has a home of its own, with a copy of the user's settings and links to the rest.

const EVENTS = ["SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent", "Notification"];
const SEATS_OWN = ["settings.json", "trustedFolders.json", "projects.json", "tmp", "history"];
const HOOK_NAME = "team";

interface Settings {
  hooks?: Record<string, { hooks?: { name?: string }[] }[]>;
  context?: { fileName?: string | string[] };
  security?: { auth?: unknown };
  hooksConfig?: object;
  policyPaths?: string[];
}

function readSettings(home: string, name = "settings.json"): Settings {
  const file = join(home, ".gemini", name);
  return inFile(file, () => JSON.parse(stripJsonComments(readText(file) || "{}")));
}

function linkUsersFiles(users: string, seats: string): void {
  const inFolder = (ifPresent(() => readdirSync(join(users, ".gemini"))) ?? []).filter(
    (name) => !SEATS_OWN.includes(name),
  );
  for (const path of [".agents", ".env", ...inFolder.map((name) => join(".gemini", name))]) {
    const taken = lstatSync(join(seats, path), { throwIfNoEntry: false });
    if (!taken && existsSync(join(users, path))) symlinkSync(join(users, path), join(seats, path));
  }
}

/** At the lowest priority, so that any rule of the user's own comes first. */
function writePolicy(launch: Launch): string {
  const file = join(launch.folder, "gemini-policy.toml");
  const rule = {
    toolName: "run_shell_command",
    commandPrefix: allowedCommands(launch),
    decision: "allow",
    priority: 0,
  };
  const lines = Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeFileSync(file, `[[rule]]\n${lines.join("")}`);
  return file;
}

/** Gives the folder to name in GEMINI_CLI_HOME. */
export function prepareHome(launch: Launch, channel: string): string {
  const { project, seat, env } = launch;
  const usersHome = env.GEMINI_CLI_HOME || env.HOME || homedir();
  const home = statePath(project, "gemini", seat);
  makeFolder(join(home, ".gemini"));
  linkUsersFiles(usersHome, home);

  const users = readSettings(usersHome);
  const ours = { hooks: [{ name: HOOK_NAME, type: "command", command: hookCommand(channel) }] };
  const hooks = EVENTS.map((event) => {
    // When a Gemini PM dispatches, the "user's" home is the PM's, with the PM's hooks in it.
    const theirs = (users.hooks?.[event] ?? []).filter((group) => group.hooks?.[0]?.name !== HOOK_NAME);
    return [event, [...theirs, ours]];
  });
  const settings = {
    ...users,
    // A way to sign in that was chosen in this seat's window is kept.
    security: { auth: readSettings(home).security?.auth, ...users.security },
    context: { ...users.context, fileName: [...new Set([users.context?.fileName ?? "GEMINI.md", "AGENTS.md"].flat())] },
    // Naming any policy replaces the user's folder of them, so that is named too.
    policyPaths: [...(users.policyPaths ?? [join(usersHome, ".gemini", "policies")]), writePolicy(launch)],
    hooksConfig: { notifications: false, ...users.hooksConfig },
    hooks: { ...users.hooks, ...Object.fromEntries(hooks) },
  };
  writeJson(join(home, ".gemini", "settings.json"), settings, { mode: 0o600, durable: false });
  const trusted = Object.fromEntries(readableFolders(launch).map((folder) => [folder, "TRUST_FOLDER"]));
  const trust = { ...readSettings(usersHome, "trustedFolders.json"), ...trusted };
  writeJson(join(home, ".gemini", "trustedFolders.json"), trust, { durable: false });
  return home;
}
