import { CATEGORIES, type Category, NEWS_MS, type Notice } from "./notices.ts";

/** By key, when each notice was dealt with. */
export type Seen = Record<string, number>;

/** One notification, and the notices that it stands for. */
export interface Announcement extends Pick<Notice, "title" | "body" | "page"> {
  keys: string[];
}

/** More of one category at once than this become a single notification. */
const MOST_APART = 3;

const SUMMARIES: Record<Category, { what: string; page: string[] }> = {
  needs: { what: "things need you", page: ["needs"] },
  landed: { what: "tasks landed", page: ["board"] },
  chat: { what: "new messages", page: ["chat"] },
  broke: { what: "things broke", page: ["needs"] },
};

export function announcementsOf(notices: Notice[], seen: Seen, wanted: Category[]): Announcement[] {
  return CATEGORIES.filter((category) => wanted.includes(category)).flatMap((category) => {
    const fresh = notices.filter((notice) => notice.category === category && !(notice.key in seen));
    if (fresh.length <= MOST_APART) return fresh.map((notice) => ({ ...notice, keys: [notice.key] }));
    const { what, page } = SUMMARIES[category];
    const body = fresh.map((notice) => notice.body).join(" · ");
    return { title: `${fresh.length} ${what}`, body, page, keys: fresh.map(({ key }) => key) };
  });
}

/** A need that is settled may come back as news. A landing that a checkout hides for a while may not. */
export function seenAfter(notices: Notice[], seen: Seen, unsent: Set<string>, now: number): Seen {
  const kept = Object.entries(seen).filter(([key, time]) => key.startsWith("landed:") && time > now - NEWS_MS);
  const dealtWith = notices.filter(({ key }) => !unsent.has(key)).map(({ key }) => [key, seen[key] ?? now]);
  return Object.fromEntries([...kept, ...dealtWith]);
}
