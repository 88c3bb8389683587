import { stripVTControlCharacters } from "node:util";
import { refuse } from "./problems.ts";

const MIB = 1024 * 1024;

export const SIZE_LIMITS = { brief: 2 * MIB, report: MIB, message: MIB, config: MIB } as const;
export type SizedKind = keyof typeof SIZE_LIMITS;

export function checkSize(kind: SizedKind, bytes: number): void {
  if (bytes <= SIZE_LIMITS[kind]) return;
  refuse(
    "too-large",
    `The ${kind} is over the limit of ${SIZE_LIMITS[kind] / MIB} MiB.`,
    "Put the bulk in a file of its own and name that file instead.",
  );
}

/** Keeps a byte-order mark, so that an edit can write it back. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return refuse("not-utf8", "The text is not valid UTF-8.", "Save it with the UTF-8 encoding.");
  }
}

/** Text that cannot steer a terminal: no escape codes, and no control characters but tab and newline. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, "");
}

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  const line = printable(text.replace(/\s+/g, " ")).trim();
  return line.length > limit ? `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

/** Cuts a text at a whole character, and says so. */
export function clip(text: string, limit: number): string {
  return text.length > limit
    ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}\n[cut at ${limit} characters]`
    : text;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** The first few items, then how many were left out. */
export function some(items: readonly string[], limit = 10): string {
  const rest = items.length - limit;
  return items.slice(0, limit).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function elapsed(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)}s`;
  if (ms < 3_600_000) return `${Math.floor(ms / 60_000)}m${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}s`;
  return ms < 172_800_000 ? `${Math.round(ms / 3_600_000)}h` : `${Math.round(ms / 86_400_000)}d`;
}

/** An instant as the ledger stores it: UTC, to the second. */
export function timestamp(instant: number | string = Date.now()): string {
  return `${new Date(instant).toISOString().slice(0, 19)}Z`;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Items between commas. A comma inside a glob's braces, as in `*.{js,ts}`, does not split. */
export function splitList(typed: string): string[] {
  return (typed.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((item) => item.trim()).filter(Boolean);
}

/** Compares dotted numbers, so that 1.9 comes before 1.10. */
export function isOlderVersion(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}

export function withLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** The line end that an edit of this text should use. */
export function newlineOf(text: string | Buffer): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** The text as a part of a regular expression that matches only itself. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
