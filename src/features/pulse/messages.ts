import { acknowledge, type Message } from "#core/mail/mailbox.ts";
import { send } from "#core/mail/send.ts";
import type { Project } from "#core/project/project.ts";
import { AUTOMATION } from "#core/project/seats.ts";
import { timeId } from "#system/ids.ts";
import type { News } from "./events.ts";
import type { MailAction } from "./plan/state.ts";

type Purpose = "nudge" | "retry" | "wake";

/** A message's id ends in its purpose, so that one which is still unread can be found and taken back. */
export function isOurs({ id, from }: Message, purpose: Purpose): boolean {
  return from === AUTOMATION.name && id.endsWith(purpose);
}

const NUDGE = `You have stopped without a report, so nobody knows where your task stands.
If it is done, commit and run: team report --summary "…"
If you cannot finish, run: team report --blocked --summary "…"
If you have a question, run: team ask pm "…"
Otherwise, go on with it.`;

const RETRY = "A rate limit ended your last turn, and may have passed by now. Go on where you left off.";

export async function sendMail(project: Project, action: MailAction, wakeText: string): Promise<News | undefined> {
  const post = (to: string, purpose: Purpose, text: string): Promise<unknown> =>
    send(project, { id: timeId() + purpose, to, text });
  switch (action.kind) {
    case "nudge":
      await post(action.seat, "nudge", NUDGE);
      return { kind: "nudged", seat: action.seat, text: `${action.seat} went idle without reporting, and was nudged.` };
    case "retry":
      await post(action.seat, "retry", RETRY);
      return { kind: "nudged", seat: action.seat, text: `${action.seat} was told to try again after a rate limit.` };
    case "wake":
      await post("pm", "wake", wakeText);
      acknowledge(project, "pm", action.replaces);
      return { kind: "woke", seat: "pm", text: "The PM was told of pending work." };
    case "withdraw":
      acknowledge(project, action.seat, action.mail);
      return undefined;
  }
}
