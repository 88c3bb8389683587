import { didYouMean } from "#system/suggest.ts";

/** What a seat's `harness` may be. The registry of harnesses has an entry for each. */
export const HARNESS_NAMES = [
  "pi",
  "claude",
  "codex",
  "opencode",
  "gemini",
  "antigravity",
  "copilot",
  "goose",
  "openhands",
  "aider",
  "cline",
  "api",
  "command",
] as const;

export type HarnessName = (typeof HARNESS_NAMES)[number];

export function isHarnessName(name: string): name is HarnessName {
  return (HARNESS_NAMES as readonly string[]).includes(name);
}

export function harnessAdvice(typed: string): string {
  // People write the product's whole name: claude-code, Gemini CLI.
  const firstWord = typed.split(/[-_ ]/)[0] ?? typed;
  const suggestion = didYouMean(isHarnessName(firstWord) ? firstWord : typed, HARNESS_NAMES);
  return `${suggestion}The harnesses are: ${HARNESS_NAMES.join(", ")}.`;
}
