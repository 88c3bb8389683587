import type { Harness, RunningAgent, Signal } from "./harness.ts";
import { TYPING_PATIENCE_MS, typeIfEmpty } from "./input-box.ts";
import { lineToOpenWith } from "./launching.ts";
import type { AgentState } from "./state.ts";

const FIRST_RUN_DIALOG =
  /^.*(trust (this|the|project)|do you trust|need review|sign in|log ?in|authenticat|api key|choose the text style|no models?\b).*$/im;

/** How long a CLI may stay silent at its start, before a person should look at it. */
const SILENT_START_MS = 45_000;

const SETTLE_MS = 1000;

function firstRunDialog(screen: string, silentMs: number): Signal | undefined {
  const line = FIRST_RUN_DIALOG.exec(screen)?.[0].replace(/^\W+|[^\w?.]+$/g, "");
  if (line) return { phase: "dialog", question: line };
  if (silentMs < SILENT_START_MS) return undefined;
  return { phase: "dialog", question: "It has not begun its first turn, and may be at a first-run dialog." };
}

/**
 * Covers what hooks leave out. An agent at work keeps its screen moving and one at a dialog keeps it still, so the CLI is
 * probed only when its screen does the opposite, and once for each such screen.
 */
export function screenWatch(agent: RunningAgent, harness: Harness): (state: AgentState) => Promise<Signal | undefined> {
  let previous: string | undefined;
  let probed: string | undefined;
  const opening = lineToOpenWith(agent);
  let openedAt = 0;
  const open = async (): Promise<void> => {
    if (!opening || Date.now() < openedAt + TYPING_PATIENCE_MS) return;
    if (await typeIfEmpty(agent.pane, harness, opening, openedAt > 0)) openedAt = Date.now();
  };
  return async ({ phase, since, session, turns }) => {
    if (phase === "idle" || (phase !== "starting" && !harness.probe)) return undefined;
    const at = Date.now();
    const screen = await agent.pane.read();
    const still = screen === previous;
    previous = screen;
    if (turns === 0 && session && still) await open();
    if (phase === "starting") {
      // An input box shows that no dialog is in the way, whatever words the conversation above it has.
      if (at - since < SILENT_START_MS && harness.inputBox?.(screen) !== undefined) return undefined;
      const dialog = still || at - since >= SILENT_START_MS ? firstRunDialog(screen, at - since) : undefined;
      return dialog && { ...dialog, at: since };
    }
    const error = still ? undefined : harness.retryCause?.(screen);
    if (error) return { error, at };
    // A dialog is drawn a moment after its hook has run.
    if (at - since < SETTLE_MS) return undefined;
    if (turns === 0 || screen === probed || (phase === "working" && !still)) return undefined;
    probed = screen;
    const signal = await harness.probe?.({ ...agent, session }, screen);
    return signal && { ...signal, at };
  };
}
