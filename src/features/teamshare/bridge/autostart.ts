import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { removeFile, writeAtomic } from "#system/files.ts";
import { selfCommand } from "#system/self.ts";
import { makeUserFolder } from "../settings.ts";
import { bridgeLog, stopBridge } from "./control.ts";
import { carriedEnvironment, plistValue, runSystemTool, xdgFolder } from "./desktop.ts";

const UNIT = "team-teamshare.service";
const LABEL = "team.teamshare";
const INSTEAD = "Start the bridge yourself after each login: team teamshare start";

export function autostartFile(): string {
  if (process.platform === "darwin") return join(homedir(), "Library", "LaunchAgents", `${LABEL}.plist`);
  return join(xdgFolder("XDG_CONFIG_HOME", ".config"), "systemd", "user", UNIT);
}

/** systemd reads C escapes inside quotes, and expands % everywhere. */
function unitWord(word: string): string {
  return JSON.stringify(word).replaceAll("%", "%%");
}

function systemdUnit(command: string[]): string {
  return `[Unit]
Description=team's bridge to TeamShare

[Service]
ExecStart=${command.map((word) => unitWord(word).replaceAll("$", "$$$$")).join(" ")}
${carriedEnvironment()
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join("\n")}
StandardOutput=append:${bridgeLog().replaceAll("%", "%%")}
Restart=on-failure
RestartSec=30
# Workers run in tmux, and outlive the bridge.
KillMode=process

[Install]
WantedBy=default.target
`;
}

function launchdJob(command: string[]): string {
  const job = {
    Label: LABEL,
    ProgramArguments: command,
    EnvironmentVariables: Object.fromEntries(carriedEnvironment()),
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    AbandonProcessGroup: true,
    StandardOutPath: bridgeLog(),
    StandardErrorPath: bridgeLog(),
  };
  return `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0">\n${plistValue(job)}\n</plist>\n`;
}

function systemctl(...args: string[]): Promise<void> {
  return runSystemTool("systemctl", ["--user", ...args], INSTEAD);
}

function launchctl(verb: string): Promise<void> {
  return runSystemTool("launchctl", [verb, `gui/${process.getuid?.()}`, autostartFile()], INSTEAD);
}

/** Starts the bridge at each login, and now. */
export async function autostartOn(): Promise<void> {
  const [file, isMac] = [autostartFile(), process.platform === "darwin"];
  const command = selfCommand("teamshare", "daemon");
  makeUserFolder("run");
  writeAtomic(file, isMac ? launchdJob(command) : systemdUnit(command), { mode: 0o600 });
  try {
    // launchd refuses a job that it has, and also to unload one that it has not.
    await (isMac ? launchctl("bootout").catch(() => {}) : systemctl("daemon-reload"));
    // A bridge that was started by hand would keep the service's from running.
    await stopBridge();
    await (isMac ? launchctl("bootstrap") : systemctl("enable", "--now", UNIT));
  } catch (error) {
    removeFile(file);
    throw error;
  }
}

/** Also stops a bridge that the service runs. Says whether it was on. */
export async function autostartOff(): Promise<boolean> {
  if (!existsSync(autostartFile())) return false;
  await (process.platform === "darwin" ? launchctl("bootout").catch(() => {}) : systemctl("disable", "--now", UNIT));
  removeFile(autostartFile());
  return true;
}
