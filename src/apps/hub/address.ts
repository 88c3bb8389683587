import { isIPv6 } from "node:net";
import { type Project, statePath } from "#core/project/project.ts";
import { readJson, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import { isAlive, type ProcessId } from "#system/processes.ts";

export const LOOPBACK = "127.0.0.1";

export const LOOPBACK_NAMES = [LOOPBACK, "localhost", "[::1]"];

const FIRST_PORT = 17_000;
const PORTS = 3000;

/** Where the server listens, or last did. */
export interface ServerRecord {
  port: number;
  /** The address that it serves beside loopback. */
  host?: string;
  process: ProcessId;
}

function readServer(project: Project): ServerRecord | undefined {
  return readJson(statePath(project, "hub", "server.json"));
}

export function recordServer(project: Project, record: ServerRecord): void {
  writeJson(statePath(project, "hub", "server.json"), record);
}

export function runningServer(project: Project): ServerRecord | undefined {
  const record = readServer(project);
  return isAlive(record?.process) ? record : undefined;
}

/** The same port every time, so that open pages and agents' configs outlive a restart. */
export function usualPort(project: Project): number {
  return readServer(project)?.port ?? FIRST_PORT + (Number.parseInt(sha256(project.id).slice(0, 8), 16) % PORTS);
}

export function httpUrl(host: string, port: number): string {
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
