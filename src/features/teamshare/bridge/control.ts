import { renameSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { teamHome } from "#core/project/state-folder.ts";
import { startInBackground, waitForExit } from "#system/background.ts";
import { childEnvironment } from "#system/environment.ts";
import { readJson, readTail } from "#system/files.ts";
import { lockHolder } from "#system/lock.ts";
import { refuse } from "#system/problems.ts";
import { sendSignal } from "#system/process-tree.ts";
import { isAlive, type ProcessId } from "#system/processes.ts";
import { waitFor } from "#system/watch.ts";
import { makeUserFolder, readSettings, userPath } from "../settings.ts";

/** Written once the bridge is ready. */
export interface BridgeRecord {
  process: ProcessId;
  /** The probe's, while it is served. */
  port?: number;
}

const LARGEST_LOG = 5 * 1024 * 1024;

export function bridgeLock(): string {
  return userPath("locks", "bridge");
}

export function bridgeRecordFile(): string {
  return userPath("run", "bridge.json");
}

/** In a folder of its own, since the bridge watches the one above. */
export function bridgeLog(): string {
  return userPath("run", "bridge.log");
}

export function bridgeProcess(): ProcessId | undefined {
  return lockHolder(bridgeLock());
}

export function runningBridge(): BridgeRecord | undefined {
  const record = readJson<BridgeRecord>(bridgeRecordFile());
  return isAlive(record?.process) ? record : undefined;
}

export async function startBridge(port?: number): Promise<{ bridge: BridgeRecord; started: boolean }> {
  const running = runningBridge();
  if (running) return { bridge: running, started: false };
  readSettings();
  makeUserFolder("run");
  if ((statSync(bridgeLog(), { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG)
    renameSync(bridgeLog(), `${bridgeLog()}.old`);
  const words = ["teamshare", "daemon", ...(port === undefined ? [] : ["--port", `${port}`])];
  const env = childEnvironment({ TEAM_HOME: teamHome() });
  const child = startInBackground(words, { cwd: homedir(), env, log: bridgeLog() });
  // Of two that are started at once, one exits and leaves the job to the other.
  const settled = (): BridgeRecord | false | undefined =>
    runningBridge() ?? (child.exitCode === null || bridgeProcess() ? undefined : false);
  const bridge = await waitFor(settled, { folders: () => [userPath("run")], pollMs: 100, timeoutMs: 30_000 });
  if (bridge) return { bridge, started: bridge.process.pid === child.pid };
  return refuse(
    "not-started",
    `The bridge did not start:\n${readTail(bridgeLog(), 1000).trim()}`,
    "Run it in the foreground: team teamshare daemon",
  );
}

/** Says whether it ran. Workers go on, and the next bridge takes their tasks up. */
export async function stopBridge(): Promise<boolean> {
  const bridge = bridgeProcess();
  if (!bridge) return false;
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    if (isAlive(bridge)) sendSignal(bridge.pid, signal);
    await waitForExit(bridge, 10_000);
  }
  return true;
}
