import type { Harness, Pane } from "./harness.ts";

/** How long a typed line may take to start a turn. */
export const TYPING_PATIENCE_MS = 5000;

/** Below a live input box there is only a footer. Anything more means that the line is history, under a dialog. */
const FOOTER_LINES = 5;
const DIALOG = /[│╭╰]|\besc\b|^\s*\d\. /i;

/** The text after a screen's last prompt sign, if that is an input box of one line. Its placeholder counts as empty. */
export function textAtPrompt(screen: string, sign: RegExp, placeholder: string): string | undefined {
  const lines = screen.split("\n").filter((line) => line.trim());
  const index = lines.findLastIndex((line) => sign.test(line));
  const below = lines.slice(index + 1);
  if (index < 0 || below.length > FOOTER_LINES || below.some((line) => DIALOG.test(line))) return undefined;
  const typed = lines[index]?.replace(sign, "").trim();
  // Without its placeholder, an empty first line is the start of a longer draft.
  return typed === placeholder ? "" : typed || undefined;
}

/** Types a line into an empty input box, and says whether it could. `again` is for a line that began no turn. */
export async function typeIfEmpty(pane: Pane, harness: Harness, line: string, again: boolean): Promise<boolean> {
  const box = harness.inputBox?.(await pane.read());
  // Our own line, of which the box may show only the first row, is still there when its Enter was lost.
  const unsent = again && box !== undefined && box.length > 20 && line.startsWith(box);
  if (box !== "" && !unsent) return false;
  await pane.type(unsent ? "" : line);
  return true;
}
