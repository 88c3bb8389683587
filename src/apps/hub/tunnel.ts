import { spawn } from "node:child_process";
import { registerProcess } from "#core/project/processes.ts";
import { lockPath, type Project, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { startInBackground, waitForExit } from "#system/background.ts";
import { childEnvironment } from "#system/environment.ts";
import { which } from "#system/exec.ts";
import { readJson, readTail, removeFile, writeAtomic, writeJson } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { lockHolder, withLock } from "#system/lock.ts";
import { refuse } from "#system/problems.ts";
import { endTree, type ProcessTree, TREE_VARIABLE } from "#system/process-tree.ts";
import { identify, isAlive, type ProcessId, thisProcess } from "#system/processes.ts";
import { printable } from "#system/text.ts";
import { waitFor } from "#system/watch.ts";

// A tunnel is two processes: one of ours, with a listener that has only the guests' routes, and its cloudflared.

const PROGRAM = "cloudflared";
const START_TIMEOUT_MS = 40_000;

/** Its errors name api.trycloudflare.com, which is where it asks for an address. */
const ADDRESS = /https:\/\/(?!api\.)[a-z0-9-]+\.trycloudflare\.com/;

/** Ends the program when its input closes, however we die: it would open our port to whatever listens there next. */
const TETHERED = 'exec 3<&0; (read -r _ <&3; kill $$) & exec "$0" "$@" </dev/null 3<&-';

interface TunnelRecord {
  listener: ProcessId;
  cloudflared: ProcessTree;
  url?: string;
}

export interface TunnelStatus {
  running: boolean;
  url?: string;
  pid?: number;
}

function tunnelFile(project: Project, ...name: string[]): string {
  return statePath(project, "hub", "tunnel", ...name);
}

function tunnelLock(project: Project): string {
  return lockPath(project, "tunnel");
}

function readTunnel(project: Project): TunnelRecord | undefined {
  return readJson(tunnelFile(project, "tunnel.json"));
}

export function tunnelStatus(project: Project): TunnelStatus {
  const record = readTunnel(project);
  const running = record?.url && isAlive(record.listener) && isAlive(record.cloudflared.root);
  return running ? { running: true, url: record.url, pid: record.listener.pid } : { running: false };
}

/** The listener leaves by itself once its cloudflared has gone. */
async function endTunnel(project: Project): Promise<void> {
  const record = readTunnel(project);
  if (!record) return;
  await endTree(record.cloudflared);
  if (record.listener.pid !== process.pid) await waitForExit(record.listener, 3000);
  removeFile(tunnelFile(project, "tunnel.json"));
}

function managing<T>(project: Project, work: () => Promise<T>): Promise<T> {
  authorize(project, "manageHub");
  return withLock(tunnelLock(project), work);
}

export function stopTunnel(project: Project): Promise<TunnelStatus & { changed: boolean }> {
  return managing(project, async () => {
    const { running } = tunnelStatus(project);
    await endTunnel(project);
    return { running: false, changed: running };
  });
}

export function startTunnel(project: Project): Promise<TunnelStatus & { changed: boolean }> {
  return managing(project, async () => {
    if (tunnelStatus(project).running) return { ...tunnelStatus(project), changed: false };
    if (!which(PROGRAM)) {
      const fix =
        "Install it from https://github.com/cloudflare/cloudflared/releases, or run: brew install cloudflared";
      refuse("not-installed", `${PROGRAM} is not on PATH.`, fix);
    }
    await endTunnel(project);
    const log = tunnelFile(project, "log");
    writeAtomic(log, "");
    const child = startInBackground(["hub", "tunnel", "run"], { cwd: project.root, env: childEnvironment(), log });
    const listener = identify(child.pid ?? 0);
    const settled = (): true | undefined => tunnelStatus(project).running || !isAlive(listener) || undefined;
    await waitFor(settled, { folders: () => [tunnelFile(project)], pollMs: 100, timeoutMs: START_TIMEOUT_MS });
    const status = tunnelStatus(project);
    if (status.running) return { ...status, changed: true };
    await endTunnel(project);
    const said = printable(readTail(log, 800)).trim();
    const fix = "Check that this machine is online, then run: team hub tunnel start";
    return refuse("tunnel-failed", `${PROGRAM} gave no address.${said && ` It said:\n${said}`}`, fix);
  });
}

/** In the listener's process: runs cloudflared for it, and returns when that ends. */
export async function runCloudflared(project: Project, localUrl: string, onUrl: (url: string) => void): Promise<void> {
  const mark = nonce();
  const env = childEnvironment({ [TREE_VARIABLE]: mark });
  const args = ["tunnel", "--no-autoupdate", "--url", localUrl];
  const child = spawn("/bin/sh", ["-c", TETHERED, PROGRAM, ...args], { env, stdio: ["pipe", 1, 2] });
  const ended = new AbortController();
  const exited = new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject));
  const record = { listener: thisProcess(), cloudflared: { root: identify(child.pid ?? 0), mark } };
  process.on("exit", registerProcess(project, { root: record.listener, mark }));
  writeJson(tunnelFile(project, "tunnel.json"), record);

  const printed = (): string | undefined => ADDRESS.exec(readTail(tunnelFile(project, "log"), 65_536))?.[0];
  const announce = async (): Promise<void> => {
    const wait = { folders: () => [tunnelFile(project)], timeoutMs: START_TIMEOUT_MS, signal: ended.signal };
    const url = await waitFor(printed, wait);
    if (!url) return void child.kill();
    onUrl(url);
    writeJson(tunnelFile(project, "tunnel.json"), { ...record, url });
  };
  await Promise.all([announce(), exited.finally(() => ended.abort())]);
  // A `stop` that came through this very listener has yet to finish.
  const isStopping = (): boolean => lockHolder(tunnelLock(project))?.pid === process.pid;
  await waitFor(() => !isStopping() || undefined, { folders: () => [], pollMs: 20 });
}
