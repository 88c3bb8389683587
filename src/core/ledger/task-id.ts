export const ID_RULE = "Use up to 64 letters, digits, dots, hyphens and underscores, such as T12 or API-1.2.";

/** An id also names files and git refs, so it follows their rules. */
export function isTaskId(id: string): boolean {
  return /^[a-z0-9][\w.-]{0,63}$/i.test(id) && !/\.\.|\.$|\.lock$/.test(id);
}

/** Ids match in any letter case. */
export function idKey(id: string): string {
  return id.toLowerCase();
}

export function sameId(a: string, b: string): boolean {
  return idKey(a) === idKey(b);
}

/** Orders as text the way ids order by segment: T1, T1.2, T1.10, T2. Intl.Collator takes too long to start. */
export function sortKey(id: string): string {
  return idKey(id).replace(/\d+/g, (digits) => String.fromCharCode(digits.length) + digits);
}

/** Whether a file's name says that it may hold this task. */
export function namesTask(fileName: string, id: string): boolean {
  return sameId(fileName.slice(0, id.length), id) && /^(-|\.md$)/i.test(fileName.slice(id.length));
}

/** Empty for a title with no Latin letters or digits. */
export function slugOf(title: string): string {
  const words =
    title
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.join("-");
  return slug.length > 40 ? slug.slice(0, 41).replace(/-[^-]*$|.$/, "") : slug;
}

/** The id followed by the slug, as brief files and branches are named. */
export function sluggedName({ id, title }: { id: string; title: string }): string {
  return [id, slugOf(title)].filter(Boolean).join("-");
}
