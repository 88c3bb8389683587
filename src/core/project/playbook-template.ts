export const PLACEHOLDERS = ["brief", "id", "title", "seat", "branch", "base", "project"] as const;

type Values = Record<(typeof PLACEHOLDERS)[number], string>;

/** Not `${{ name }}`, which belongs to a CI workflow. A backslash before the braces keeps them. */
const PLACEHOLDER = /(?<!\$)(\\?)\{\{\s*(\w+)\s*\}\}/g;

export function placeholdersIn(template: string): { name: string; at: number }[] {
  return [...template.matchAll(PLACEHOLDER)].flatMap(({ 1: escaped, 2: name = "", index }) =>
    escaped ? [] : { name: name.toLowerCase(), at: index },
  );
}

/** The brief comes last where the template gives it no place. Values are put in once, and never read as a template. */
export function fillTemplate(template: string, values: Values): string {
  const placed = placeholdersIn(template).some(({ name }) => name === "brief");
  return (placed ? template : `${template}\n\n{{brief}}`)
    .replace(PLACEHOLDER, (whole, escaped: string, name: string) =>
      escaped ? whole.slice(1) : values[name.toLowerCase() as keyof Values],
    )
    .trim();
}
