import type { Message } from "./mailbox.ts";

export const SPOKEN =
  "This was spoken, so words may be misheard, and your reply is read aloud. " +
  "Answer briefly and at once, in plain sentences with no code or lists.";

export function isSpoken({ from, via }: Message): boolean {
  return from === "owner" && via === "voice";
}

/** What an agent must know in order to answer a message from the board. */
export function replyAdvice(message: Message): string[] {
  const { from, via, kind } = message;
  return [
    ...(isSpoken(message) ? [SPOKEN] : []),
    // A reply in the agent's own window would never reach the board.
    ...(via && from === "owner" && !kind ? ['The owner sees only what you send with: team say owner "…"'] : []),
  ];
}
