import { createRedactor, secretsIn } from "#system/redact.ts";
import type { Connection } from "./store.ts";

/** Long enough to be a key, where "mcp" and "v1" are not. */
const KEY_LENGTH = 16;

function secretsOfUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { pathname, search, searchParams, password } = new URL(text);
  const segments = pathname.split("/").filter((segment) => segment.length >= KEY_LENGTH);
  return [...segments, ...searchParams.values(), search.slice(1), password];
}

/** The values of flags such as `--api-key KEY` and `--token=KEY`, and of headers given as arguments. */
function secretsOfArguments(words: string[]): string[] {
  return words.flatMap((word, at) => {
    const [, name, value] = /^([\w-]+)[=:] ?(.+)/.exec(word) ?? [];
    const flag = words[at - 1]?.startsWith("-") ? words[at - 1] : "";
    return [...secretsIn({ [flag ?? ""]: word, [name ?? ""]: value }), ...secretsOfUrl(word)];
  });
}

/** Takes a connection's credentials out of every text in a value, in case its server repeats them. */
export function credentialFilter({ url = "", headers, command = [], env }: Connection): <T>(value: T) => T {
  const given = [...Object.values({ ...headers, ...env }), ...secretsOfUrl(url), ...secretsOfArguments(command)];
  const secrets = given.flatMap((secret) => [secret, secret.replace(/^\w+ /, "")]).filter(Boolean);
  const redact = createRedactor(secrets, {});
  // The redactor also tidies text, so what holds no secret does not go through it.
  const filter = (_key: string, item: unknown): unknown =>
    typeof item === "string" && secrets.some((secret) => secret.length >= 6 && item.includes(secret))
      ? redact(item)
      : item;
  return (value) => JSON.parse(JSON.stringify(value), filter);
}
