import { cpSync, lstatSync, readFileSync } from "node:fs";
import { ifPresent } from "./files.ts";
import { type GitOptions, git, gitBytes, gitFailure, tryGit } from "./git.ts";

/** A file as a tree holds it. */
export interface Blob {
  mode: string;
  id: string;
}

export interface Change {
  path: string;
  /** The name's bytes, which need not be UTF-8, in latin1: a journal stores a change as JSON. */
  rawPath?: string;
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
  const output = await gitBytes(cwd, ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  const fields = output.toString("latin1").split("\0").filter(Boolean);
  const blob = (mode = "", id = ""): Blob | undefined => (mode === "000000" ? undefined : { mode, id });
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? "").slice(1).split(" ");
    const rawPath = fields[at + 1] ?? "";
    const path = Buffer.from(rawPath, "latin1").toString();
    changes.push({ path, rawPath, before: blob(oldMode, oldId), after: blob(newMode, newId) });
  }
  return changes;
}

/** Merges two commits in the object store. Where it is not clean, the tree holds the conflict markers. */
export async function mergeTrees(
  cwd: string,
  ours: string,
  theirs: string,
): Promise<{ tree: string; clean: boolean; conflicts: string[] }> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
  const result = await tryGit(cwd, args);
  const [tree, ...conflicts] = result.stdout.toString().split("\0").filter(Boolean);
  if (!tree) throw gitFailure(args, result);
  return { tree, clean: result.exitCode === 0, conflicts: [...new Set(conflicts)] };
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
  const ordered = [...changes.filter(({ before, after }) => before && !after), ...changes.filter(({ after }) => after)];
  const lines = ordered.flatMap(({ path, rawPath, before, after }) => [
    Buffer.from(after ? `${after.mode} ${after.id}\t` : `0 ${before?.id}\t`),
    rawPath ? Buffer.from(rawPath, "latin1") : Buffer.from(path),
    Buffer.of(0),
  ]);
  await git(cwd, ["update-index", "-z", "--index-info"], { ...options, input: Buffer.concat(lines) });
}

/** Whether a file holds only the start of a change's new content, as a full disk makes git leave it. */
export async function isCutShort(cwd: string, file: string, { path, after }: Change): Promise<boolean> {
  if (!after?.mode.startsWith("100")) return false;
  const stats = ifPresent(() => lstatSync(file));
  if (!stats?.isFile()) return false;
  const whole = await gitBytes(cwd, ["cat-file", "--filters", `--path=${path}`, after.id]);
  return stats.size < whole.length && whole.subarray(0, stats.size).equals(readFileSync(file));
}

export function reversed(change: Change): Change {
  return { ...change, before: change.after, after: change.before };
}

/** Git tells by an index's own time which files may have changed in the second that it was written, so that is kept. */
export function copyIndex(from: string, to: string): void {
  cpSync(from, to, { preserveTimestamps: true });
}
