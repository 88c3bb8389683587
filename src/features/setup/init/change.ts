import { join } from "node:path";
import { ifPresent, readUserFile, writeAtomic } from "#system/files.ts";
import { inFile } from "#system/problems.ts";
import { newlineOf } from "#system/text.ts";

/** One thing that init will do to one path. */
export interface Change {
  path: string;
  action: "create" | "update" | "link" | "copy";
  /** What it is for. */
  about: string;
  /** For a fix to a file of the user's: the question to ask, and whether it is made when nobody is asked. */
  offer?: { question: string; accepted: boolean };
  /** Text of the user's that it replaces, to be saved first. */
  replaces?: string;
  apply(): unknown;
}

export function readOwnersFile(root: string, path: string): string | undefined {
  return inFile(path, () => ifPresent(() => readUserFile(join(root, path), "config")));
}

/** Adds a paragraph at the end, in the line endings that the text has. */
export function withParagraph(text: string, paragraph: string): string {
  const gap = text.trim() === "" || /\n\r?\n$/.test(text) ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + `${gap}${paragraph}\n`.replaceAll("\n", newlineOf(text));
}

/** Adds the lines that an ignore file lacks. No change when it has them all. */
export function addLines(root: string, path: string, about: string, lines: string[]): Change[] {
  const old = readOwnersFile(root, path);
  const present = new Set(old?.split("\n").map((line) => line.trim()));
  const missing = lines.filter((line) => !present.has(line));
  if (missing.length === 0) return [];
  const text = withParagraph(old ?? "", [`# team: ${about}`, ...missing].join("\n"));
  const apply = (): void => writeAtomic(join(root, path), text);
  return [{ path, action: old === undefined ? "create" : "update", about, apply }];
}
