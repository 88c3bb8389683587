import {
  chmodSync,
  closeSync,
  fstatSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";
import { nonce } from "./ids.ts";
import { errorCode, refuse } from "./problems.ts";
import { checkSize, decodeText, type SizedKind } from "./text.ts";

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

export function readText(file: string): string | undefined {
  return ifPresent(() => readFileSync(file, "utf8"));
}

/** Reads a file that people edit, refusing quickly what is too large, not a file or not text. */
export function readUserFile(file: string, kind: SizedKind): string {
  const stats = statSync(file);
  if (!stats.isFile()) refuse("not-a-file", `${file} is not a regular file.`, "Replace it with a text file.");
  checkSize(kind, stats.size);
  return decodeText(readFileSync(file));
}

/** Reads state that team itself wrote. */
export function readJson<T>(file: string): T | undefined {
  const text = readText(file);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch {
    return refuse("damaged-state", `${file} is damaged.`, "Restore it from a backup, or move it away.");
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

export function isDraft(path: string): boolean {
  return path.endsWith(".team-draft");
}

function viaDraft(
  file: string,
  data: string | Uint8Array,
  options: WriteOptions,
  publish: (draft: string) => void,
): void {
  const draft = join(dirname(file), `.${nonce()}.team-draft`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, data, { mode: options.mode, flush: options.durable ?? true });
    publish(draft);
  } finally {
    ifPresent(() => rmSync(draft));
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

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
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
