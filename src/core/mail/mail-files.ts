import { join } from "node:path";
import { listFolder, readJson } from "#system/files.ts";
import { Refusal } from "#system/problems.ts";
import type { Project } from "../project/project.ts";

const named = new Set<string>();

function readRecord(file: string): Record<string, unknown> | null | undefined {
  try {
    return readJson(file);
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

/** A record that is damaged, or lacks any of the `texts`, is named once and left where it is, so that it hides no other. */
export function readMailFile<T>(project: Project, file: string, texts: (keyof T & string)[]): T | undefined {
  const record = readRecord(file);
  if (record === undefined) return undefined;
  if (texts.every((key) => typeof record?.[key] === "string")) return record as T;
  if (!named.has(file)) project.observer.notice(`${file} is damaged, and was skipped. Mend it or move it away.`);
  named.add(file);
  return undefined;
}

/** The records of a folder that a seat can write, in name order. */
export function readMailFiles<T>(project: Project, folder: string, texts: (keyof T & string)[]): T[] {
  const names = listFolder(folder).filter((name) => name.endsWith(".json"));
  return names.sort().flatMap((name) => readMailFile<T>(project, join(folder, name), texts) ?? []);
}
