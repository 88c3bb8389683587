import { unreadMail } from "#core/mail/mailbox.ts";
import { isDecision, type Need } from "#core/overview/need.ts";
import { needsOf } from "#core/overview/needs.ts";
import type { Snapshot } from "#core/overview/snapshot.ts";
import { ownersNeeds } from "#core/overview/status.ts";

export const CATEGORIES = ["needs", "landed", "chat", "broke"] as const;

export type Category = (typeof CATEGORIES)[number];

/** Something that is worth telling the owner once. */
export interface Notice {
  key: string;
  category: Category;
  title: string;
  body: string;
  /** The project's page that shows it, in parts. */
  page: string[];
}

/** A landing that a pull brings in later than this is no news. */
export const NEWS_MS = 86_400_000;

function needNotice(need: Need): Notice {
  const { key, kind, task, message } = need;
  const decision = isDecision(need) || kind === "dialog";
  const titles = task ? [`${task} needs you`, `${task} is stuck`] : ["Needs you", "Something broke"];
  return {
    key: `need:${key}`,
    category: decision ? "needs" : "broke",
    title: titles[decision ? 0 : 1] as string,
    body: message,
    page: task ? ["tasks", task] : ["needs"],
  };
}

/** All that could be announced now. Whoever announces keeps the keys, and so knows what is new. */
export function noticesOf(snapshot: Snapshot): Notice[] {
  const { project, ledger, now } = snapshot;
  const needs = ownersNeeds({ ...snapshot, needs: needsOf(snapshot) });
  const landed = ledger.tasks.filter(
    ({ status, doneBy, finished = "" }) => status === "done" && !doneBy && Date.parse(finished) > now - NEWS_MS,
  );
  // A question is a need already.
  const mail = unreadMail(project, "owner").filter(({ kind }) => kind !== "question");
  return [
    ...needs.map(needNotice),
    ...landed.map(({ id, title, finished }): Notice => {
      const key = `landed:${id}:${finished}`;
      return { key, category: "landed", title: `${id} landed`, body: title, page: ["tasks", id] };
    }),
    ...mail.map(
      ({ id, from, text }): Notice => ({
        key: `mail:${id}`,
        category: "chat",
        title: from,
        body: text,
        page: ["chat", from],
      }),
    ),
  ];
}
