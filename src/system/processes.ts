import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { isInside, listFolder } from "./files.ts";

/** A pid alone may be given to another process later; with its start time it cannot. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessInfo extends ProcessId {
  parent: number;
  group: number;
}

const hasProc: boolean = existsSync("/proc/self/stat");
let bootId: string | undefined;

/** A file of /proc, or nothing when the process has gone or is another user's. */
export function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

function fromProc(pid: number): ProcessInfo[] {
  const stat = readProc(pid, "stat");
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (stat === "" || fields[0] === "Z") return [];
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
  return [{ pid, parent: Number(fields[1]), group: Number(fields[2]), started: `${bootId}${fields[19]}` }];
}

function fromPs(selection: string[]): ProcessInfo[] {
  let listing: string;
  try {
    const env = { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" };
    listing = execFileSync("ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="], { encoding: "utf8", env });
  } catch {
    return [];
  }
  return listing.split("\n").flatMap((line) => {
    const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) return [];
    const started = start.join("").replaceAll(":", "");
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started }];
  });
}

export function listProcesses(): ProcessInfo[] {
  if (!hasProc) return fromPs(["-A"]);
  return listFolder("/proc").flatMap((name) => (/^\d+$/.test(name) ? fromProc(Number(name)) : []));
}

/** Undefined when no such process runs. */
export function identify(pid: number): ProcessId | undefined {
  const [found] = hasProc ? fromProc(pid) : fromPs(["-p", String(pid)]);
  return found && { pid, started: found.started };
}

let self: ProcessId | undefined;

export function thisProcess(): ProcessId {
  self ??= identify(process.pid) ?? { pid: process.pid, started: "unknown" };
  return self;
}

export function isAlive(id: ProcessId | undefined): boolean {
  return id !== undefined && identify(id.pid)?.started === id.started;
}

/** For polling: it never starts a program, and so without /proc it goes by the pid alone. */
export function mayBeAlive(id: ProcessId): boolean {
  if (hasProc) return isAlive(id);
  try {
    return process.kill(id.pid, 0);
  } catch {
    return false;
  }
}

/** A file name that stands for this process; `holderOf` reads it back. */
export function holderName(suffix: string): string {
  const { pid, started } = thisProcess();
  return `${pid}-${started}-${suffix}`;
}

export function holderOf(name: string): ProcessId {
  const [pid, started = ""] = name.split("-");
  return { pid: Number(pid), started };
}

/** The processes whose current folder is in this one, where the system tells. */
export function processesIn(folder: string): ProcessInfo[] {
  return listProcesses().filter(({ pid }) => {
    try {
      return isInside(folder, readlinkSync(`/proc/${pid}/cwd`));
    } catch {
      return false;
    }
  });
}
