import { styleText } from "node:util";
import { type Problem, problemsOf, USAGE } from "#system/problems.ts";
import { oneLine, printable } from "#system/text.ts";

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

function wantsColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

/** Colour is always applied here, and taken out again on the way to anything but a terminal. */
export function paint(style: Style, text: string): string {
  return text === "" ? "" : styleText(style, text, { validateStream: false });
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches the escape codes that `paint` writes
const OUR_COLOURS = /(\x1b\[(?:[12]|22|3[1-69])m)/;

/** The one way out to a terminal: no other escape code, whoever wrote it, gets through. */
export function writeLine(stream: NodeJS.WriteStream, text: string): void {
  const parts = wantsColour(stream) ? text.split(OUR_COLOURS) : [text];
  stream.write(`${parts.map((part, at) => (at % 2 === 1 ? part : printable(part))).join("")}\n`);
}

export function printAnswer({ ok = true, json, text }: Answer, asJson: boolean): void {
  if (!ok) process.exitCode = 1;
  const output = asJson ? JSON.stringify({ ok, ...json }) : typeof text === "string" ? text : text();
  if (asJson) process.stdout.write(`${output}\n`);
  else if (output !== "") writeLine(process.stdout, output);
}

export function formatProblem({ file, line, message, fix }: Problem, mark: string = paint("red", "✗")): string {
  const place = file && (line || !message.includes(file)) ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `${mark} ${place}${message.replaceAll("\n", "\n  ")}\n  ${paint("dim", "→")} ${fix}`;
}

export function printFailure(error: unknown, asJson: boolean): void {
  const problems = problemsOf(error);
  process.exitCode = problems.some(({ code }) => code === USAGE) ? 2 : 1;
  if (asJson) process.stdout.write(`${JSON.stringify({ ok: false, problems })}\n`);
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
