import {
  chmodSync,
  closeSync,
  existsSync,
  fstatSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { nonce } from "./ids.ts";
import { errorCode, isDiskFull, isWriteDenied, Refusal, refuse } from "./problems.ts";
import { checkSize, decodeText, type SizedKind, shellQuote } from "./text.ts";

export interface WriteOptions {
  mode?: number;
  /** Off for what can be rebuilt, which need not wait for the disk. */
  durable?: boolean;
}

/** Runs a file operation; a path that is not there gives undefined. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** Opening a pipe would wait for ever, and a device may never end. */
function regularFile(file: string, stats = statSync(file)): Stats {
  if (!stats.isFile()) refuse("not-a-file", `${file} is not a regular file.`, "Replace it with a text file.");
  return stats;
}

function readRegular<T>(file: string, read: () => T): T | undefined {
  return ifPresent(() => {
    // Many of these files are optional, and an exception costs more than the read.
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats && regularFile(file, stats) && read();
  });
}

export function readBytes(file: string): Buffer | undefined {
  return readRegular(file, () => readFileSync(file));
}

export function readText(file: string): string | undefined {
  return readRegular(file, () => readFileSync(file, "utf8"));
}

/** Node's own recursive mkdir reports a read-only file system as a missing folder. */
export function makeFolder(folder: string, mode?: number): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder), mode);
  try {
    mkdirSync(folder, { mode });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** Runs a write that a sandbox may forbid. Says whether it was allowed. */
export function ifPermitted(write: () => void): boolean {
  try {
    write();
    return true;
  } catch (error) {
    if (isWriteDenied(error)) return false;
    throw error;
  }
}

/** Reads a file that people edit, refusing quickly what is too large, not a file or not text. */
export function readUserFile(file: string, kind: SizedKind): string {
  checkSize(kind, regularFile(file).size);
  return decodeText(readFileSync(file));
}

/** Reads state that team itself wrote. */
export function readJson<T>(file: string): T | undefined {
  const text = readText(file);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch {
    const fix = `Restore it from a backup, or do without it: rm ${shellQuote(file)}`;
    return refuse("damaged-state", `${file} is damaged.`, fix);
  }
}

/** Reads state that team can do without or work out again. A record that is damaged, or lacks a key, is as good as none. */
export function readRecord<T extends object>(file: string, ...keys: (keyof T & string)[]): T | undefined {
  try {
    const record = readJson<T>(file);
    return record && typeof record === "object" && keys.every((key) => key in record) ? record : undefined;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The names in a folder, less hidden ones, which is where half-written files live. */
export function listFolder(folder: string): string[] {
  return (ifPresent(() => readdirSync(folder)) ?? []).filter((name) => !name.startsWith("."));
}

/** Every JSON file of a folder, in name order. */
export function readJsonFolder<T>(folder: string): T[] {
  return listFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .sort()
    .flatMap((name) => readJson<T>(join(folder, name)) ?? []);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Removes the half-written files of processes that were killed. */
export function removeStaleDrafts(folder: string, { recursive = false } = {}): void {
  for (const path of ifPresent(() => readdirSync(folder, { recursive, encoding: "utf8" })) ?? []) {
    const writer = /(?:^|\/)\.(\d+)-\w+\.team-draft$/.exec(path)?.[1];
    if (writer && !isRunning(Number(writer))) removeFile(join(folder, path));
  }
}

/** Some file systems keep times only to the second, or to two. */
export function hasCoarseClock(stats: Stats): boolean {
  return stats.ctimeMs % 1000 === 0;
}

/** By how many milliseconds a file's times may lag. */
export function clockTick(stats: Stats): number {
  return hasCoarseClock(stats) ? 2000 : 20;
}

export function changedSince(file: string, time: number): boolean {
  const stats = statSync(file);
  return stats.mtimeMs >= time - clockTick(stats);
}

function viaDraft(
  file: string,
  data: string | Uint8Array,
  options: WriteOptions,
  publish: (draft: string) => void,
): void {
  const draft = join(dirname(file), `.${process.pid}-${nonce()}.team-draft`);
  makeFolder(dirname(file));
  try {
    writeFileSync(draft, data, { mode: options.mode, flush: options.durable ?? true });
    publish(draft);
  } catch (error) {
    // The system does not say which disk it means.
    if (isDiskFull(error)) (error as Error).message = `There is no room on the disk for ${file}.`;
    throw error;
  } finally {
    if (existsSync(draft)) removeFile(draft);
  }
}

/** Readers see the old content or the new, never a part. A symbolic link and the file's mode are kept. */
export function writeAtomic(file: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  const old = statSync(file, { throwIfNoEntry: false });
  const target = old ? realpathSync.native(file) : file;
  viaDraft(target, data, options, (draft) => {
    if (old && options.mode === undefined) chmodSync(draft, old.mode);
    renameSync(draft, target);
  });
}

/** Creates a whole file unless one is there. Says whether it did. */
export function createAtomic(file: string, data: string | Uint8Array, options: WriteOptions = {}): boolean {
  try {
    viaDraft(file, data, options, (draft) => linkSync(draft, file));
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

export function writeJson(file: string, value: unknown, options: WriteOptions = {}): void {
  writeAtomic(file, `${JSON.stringify(value)}\n`, options);
}

export function removeFile(file: string): void {
  ifPresent(() => unlinkSync(file));
}

export function remove(path: string): void {
  // On Node 26, rmSync loses the code of some errors, such as a read-only disk.
  if (ifPresent(() => lstatSync(path, { throwIfNoEntry: false }))?.isDirectory())
    rmSync(path, { recursive: true, force: true });
  else removeFile(path);
}

/** The last bytes of a file of any size. */
export function readTail(file: string, bytes: number): string {
  const descriptor = ifPresent(() => openSync(file, "r"));
  if (descriptor === undefined) return "";
  try {
    const { size } = fstatSync(descriptor);
    const buffer = Buffer.alloc(Math.min(size, bytes));
    readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
    return buffer.toString();
  } finally {
    closeSync(descriptor);
  }
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** Where a path leads once links are followed, though its end may not exist yet. */
export function realPlace(path: string): string {
  return ifPresent(() => realpathSync.native(path)) ?? join(realPlace(dirname(path)), basename(path));
}
