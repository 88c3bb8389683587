import { inspect } from "node:util";
import { isDiskFull, type Problem, problemsOf, USAGE } from "#system/problems.ts";
import { oneLine, printable } from "#system/text.ts";
import { stdoutIsTerminal, writeStdout } from "./stdout.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "cyan" | "magenta";

/** What a command has to say. */
export interface Answer {
  /** False makes the exit code 1. */
  ok?: boolean;
  /** The JSON document, less `ok`. */
  json: object;
  /** A function, where making the text costs time that `--json` should not pay. */
  text: string | (() => string);
}

/** Colour is always applied here, and taken out again on the way to anything but a terminal. */
export function paint(style: Style, text: string): string {
  const [on, off] = inspect.colors[style] ?? [];
  return text === "" ? "" : `\x1b[${on}m${text}\x1b[${off}m`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches the escape codes that `paint` writes
const OUR_COLOURS = /(\x1b\[(?:[12]|22|3[1-69])m)/;

/** No other escape code, whoever wrote it, gets through to a terminal. */
export function safeLine(text: string, terminal: boolean): string {
  const coloured = terminal && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const parts = coloured ? text.split(OUR_COLOURS) : [text];
  return `${parts.map((part, at) => (at % 2 === 1 ? part : printable(part))).join("")}\n`;
}

export function writeLine(stream: NodeJS.WriteStream & { fd?: number }, text: string): void {
  const line = safeLine(text, stream.isTTY === true);
  if (stream.fd === 1) writeStdout(line);
  else stream.write(line);
}

export function printAnswer({ ok = true, json, text }: Answer, asJson: boolean): void {
  if (!ok) process.exitCode = 1;
  const output = asJson ? JSON.stringify({ ok, ...json }) : typeof text === "string" ? text : text();
  if (asJson) writeStdout(`${output}\n`);
  else if (output !== "") writeStdout(safeLine(output, stdoutIsTerminal()));
}

export function formatProblem({ file, line, message, fix }: Problem, mark: string = paint("red", "✗")): string {
  const place = file && (line || !message.includes(file)) ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `${mark} ${place}${message.replaceAll("\n", "\n  ")}\n  ${paint("dim", "→")} ${fix}`;
}

export function formatWarning(problem: Problem): string {
  return formatProblem(problem, paint("yellow", "!"));
}

let failure: unknown;

/** Whether a full disk stopped this command, perhaps halfway. */
export function ranOutOfRoom(): boolean {
  return isDiskFull(failure);
}

export function printFailure(error: unknown, asJson: boolean): void {
  failure = error;
  const problems = problemsOf(error);
  process.exitCode = problems.some(({ code }) => code === USAGE) ? 2 : 1;
  if (asJson) writeStdout(`${JSON.stringify({ ok: false, problems })}\n`);
  else writeLine(process.stderr, problems.map((problem) => formatProblem(problem)).join("\n"));
  if (process.env.TEAM_DEBUG && error instanceof Error) writeLine(process.stderr, error.stack ?? "");
}

/** Something changed. */
export function changed(text: string): string {
  return `${paint("green", "✓")} ${text}`;
}

/** Nothing needed to change. */
export function unchanged(text: string): string {
  return `${paint("dim", "○")} ${text}`;
}

/** A line that ends with the command to run next, so that it is easy to copy. */
export function next(text: string): string {
  return `  ${paint("dim", "→")} ${text}`;
}

export type Cell = string | [Style, string];

/** Lines up one-line cells. Put the widest column last: it is not padded. */
export function columns(rows: Cell[][], indent = ""): string {
  const texts = rows.map((row) => row.map((cell) => oneLine(typeof cell === "string" ? cell : cell[1])));
  const widths: number[] = [];
  for (const row of texts) for (const [at, text] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, text.length);
  return rows
    .map((row, line) => {
      const cells = row.flatMap((cell, at) => {
        if (widths[at] === 0) return [];
        const text = texts[line]?.[at] ?? "";
        return (typeof cell === "string" ? text : paint(cell[0], text)) + " ".repeat((widths[at] ?? 0) - text.length);
      });
      return (indent + cells.join("  ")).trimEnd();
    })
    .join("\n");
}

export function indented(text: string, indent = "  "): string {
  return text.replace(/^(?=.)/gm, indent);
}

/** A stored instant, in the reader's own time zone. */
export function localTime(instant: string): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return instant;
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

export function section(heading: string, text: string): string {
  return text && `${paint("bold", heading)}\n${indented(text)}`;
}

/** The first few, then where the rest are. */
export function firstOf<T>(items: T[], limit: number, line: (item: T, at: number) => string, rest: string): string {
  const more = items.length > limit ? [paint("dim", `… and ${items.length - limit} more: ${rest}`)] : [];
  return [...items.slice(0, limit).map(line), ...more].join("\n");
}
