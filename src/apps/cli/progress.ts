import type { Observer } from "#core/project/project.ts";
import { readTail } from "#system/files.ts";
import { elapsed, oneLine } from "#system/text.ts";
import { paint, writeLine } from "./output.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\x1b[K";

function say(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  writeLine(process.stderr, text);
}

function lastLine(log: string | undefined): string {
  return (
    (log &&
      readTail(log, 1000)
        .trimEnd()
        .split(/[\r\n]/)
        .at(-1)) ||
    ""
  );
}

/** One live line on a terminal. Elsewhere a line at the start, and one each half minute as a sign of life. */
function step(label: string, log?: string): (outcome?: string) => void {
  const { stderr } = process;
  const name = oneLine(label, 100);
  const started = Date.now();
  let frame = 0;
  const draw = (): void => {
    const line = `${name} ${elapsed(Date.now() - started)}`;
    if (!stderr.isTTY) say(`… ${line}`);
    else
      stderr.write(
        CLEAR_LINE + oneLine(`${FRAMES[frame++ % FRAMES.length]} ${line} ${lastLine(log)}`, (stderr.columns || 80) - 2),
      );
  };
  if (!stderr.isTTY) say(`… ${name}`);
  const timer = setInterval(draw, stderr.isTTY ? 100 : 30_000).unref();
  return (outcome) => {
    clearInterval(timer);
    if (outcome) say(paint("dim", `  ${name}: ${outcome} (${elapsed(Date.now() - started)})`));
    else if (stderr.isTTY) stderr.write(CLEAR_LINE);
  };
}

export const TERMINAL_OBSERVER: Observer = { notice: (text) => say(`${paint("yellow", "!")} ${text}`), step };
