import { closeSync, openSync, readSync, statSync } from "node:fs";
import type { Usage } from "./harness.ts";

const CHUNK = 1024 * 1024;

function parsed<T>(line: string): T[] {
  try {
    const record: unknown = JSON.parse(line);
    return typeof record === "object" && record !== null ? [record as T] : [];
  } catch {
    // A writer that is killed leaves half a line.
    return [];
  }
}

/** Follows a growing file of JSON lines. Each call gives the records that are new, in bounded memory. */
export function followRecords<T>(file: string): () => Generator<T> {
  let offset = 0;
  let inode: number | undefined;
  let unfinished = Buffer.alloc(0);
  return function* () {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return;
    if (stats.ino !== inode || stats.size < offset) [offset, inode, unfinished] = [0, stats.ino, Buffer.alloc(0)];
    if (stats.size === offset) return;
    const descriptor = openSync(file, "r");
    try {
      while (offset < stats.size) {
        const chunk = Buffer.alloc(Math.min(CHUNK, stats.size - offset));
        const length = readSync(descriptor, chunk, 0, chunk.length, offset);
        if (length === 0) return;
        offset += length;
        const bytes = Buffer.concat([unfinished, chunk.subarray(0, length)]);
        const end = bytes.lastIndexOf("\n") + 1;
        unfinished = Buffer.from(bytes.subarray(end));
        yield* bytes
          .toString("utf8", 0, end)
          .split("\n")
          .filter(Boolean)
          .flatMap(parsed<T>);
      }
    } finally {
      closeSync(descriptor);
    }
  };
}

/** Adds up tokens, where a transcript may write the same reply several times. */
export function tokenCounter(): (reply: string, input: number, output: number) => Usage {
  const counted = new Map<string, Usage>();
  let total: Usage = { inputTokens: 0, outputTokens: 0 };
  return (reply, inputTokens, outputTokens) => {
    const before = counted.get(reply);
    counted.set(reply, { inputTokens, outputTokens });
    total = {
      inputTokens: total.inputTokens + inputTokens - (before?.inputTokens ?? 0),
      outputTokens: total.outputTokens + outputTokens - (before?.outputTokens ?? 0),
    };
    return total;
  };
}
