import { cpSync, lstatSync, readFileSync } from "node:fs";
import { ifPresent } from "./files.ts";
import { type GitOptions, git, gitBytes, gitList } from "./git.ts";

/** A file as a tree holds it. */
export interface Blob {
  mode: string;
  id: string;
}

export interface Change {
  path: string;
  /** Missing where the file is added. */
  before?: Blob;
  /** Missing where the file is deleted. */
  after?: Blob;
}

export interface GitObject {
  id: string;
  content: Buffer;
}

/** Every file that differs between two trees. A rename is a deletion and an addition. */
export async function changesBetween(cwd: string, from: string, to: string): Promise<Change[]> {
  const fields = await gitList(cwd, ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  const blob = (mode = "", id = ""): Blob | undefined => (mode === "000000" ? undefined : { mode, id });
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? "").slice(1).split(" ");
    changes.push({ path: fields[at + 1] ?? "", before: blob(oldMode, oldId), after: blob(newMode, newId) });
  }
  return changes;
}

/** Reads any number of objects with one process. A name that does not resolve gives undefined. */
export async function readObjects(cwd: string, names: string[]): Promise<(GitObject | undefined)[]> {
  if (names.length === 0) return [];
  const output = await gitBytes(cwd, ["cat-file", "--batch"], { input: `${names.join("\n")}\n` });
  let at = 0;
  return names.map(() => {
    const lineEnd = output.indexOf("\n", at);
    const header = /^([0-9a-f]+) \w+ (\d+)$/.exec(output.toString("utf8", at, lineEnd));
    at = lineEnd + 1;
    if (!header) return undefined;
    const content = output.subarray(at, at + Number(header[2]));
    at += content.length + 1;
    return { id: header[1] ?? "", content };
  });
}

/** Makes an index hold each change's `after` side. */
export async function stageChanges(cwd: string, changes: Change[], options: GitOptions): Promise<void> {
  if (changes.length === 0) return;
  // Deletions go first, so that a file can take the place of a folder.
  const lines = [
    ...changes.flatMap(({ path, before, after }) => (before && !after ? `0 ${before.id}\t${path}\0` : [])),
    ...changes.flatMap(({ path, after }) => (after ? `${after.mode} ${after.id}\t${path}\0` : [])),
  ];
  await git(cwd, ["update-index", "-z", "--index-info"], { ...options, input: lines.join("") });
}

/** Whether a file holds only the start of a change's new content, as a full disk makes git leave it. */
export async function isCutShort(cwd: string, file: string, { path, after }: Change): Promise<boolean> {
  if (!after?.mode.startsWith("100")) return false;
  const stats = ifPresent(() => lstatSync(file));
  if (!stats?.isFile()) return false;
  const whole = await gitBytes(cwd, ["cat-file", "--filters", `--path=${path}`, after.id]);
  return stats.size < whole.length && whole.subarray(0, stats.size).equals(readFileSync(file));
}

export function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}

/** Git tells by an index's own time which files may have changed in the second that it was written, so that is kept. */
export function copyIndex(from: string, to: string): void {
  cpSync(from, to, { preserveTimestamps: true });
}
