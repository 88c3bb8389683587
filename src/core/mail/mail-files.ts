import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readRecord } from "#system/files.ts";
import type { Project } from "../project/project.ts";

const named = new Set<string>();

/** A record that is damaged, or lacks any of the `texts`, is named once and left where it is, so that it hides no other. */
export function readMailFile<T>(project: Project, file: string, texts: (keyof T & string)[]): T | undefined {
  const record = readRecord<Record<string, unknown>>(file);
  if (!record && !existsSync(file)) return undefined;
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
