import { escapeRegExp, printable, withLf } from "./text.ts";

export type Redactor = (text: string) => string;

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE|$|_)|CREDENTIAL|AUTH(?!OR)|COOKIE|PRIVATE|_DSN$|_PAT$/i;
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}@/g;
const URL_TOKEN = /(:\/\/)[\w-]{20,500}(?=[:@][^\s/]{0,500}(?<=@))/g;
export const HIDDEN = "[redacted]";

/** Shorter values, and plain words like these, would blank out ordinary output. */
function couldBeSecret(value: string): boolean {
  return value.length >= 6 && !/^(development|production|localhost|enabled|disabled|127\.0\.0\.1)$/i.test(value);
}

export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? value : []));
}

/** Removes escape codes and the given secrets, and replaces each folder with its short name. */
export function createRedactor(secrets: string[], folders: Record<string, string>): Redactor {
  const hidden = [...new Set(secrets.flatMap((secret) => [secret, ...secret.split(/\r?\n/)]))].filter(couldBeSecret);
  hidden.sort((a, b) => b.length - a.length);
  const paths = Object.entries(folders).filter(([folder]) => folder.length > 1);
  paths.sort(([a], [b]) => b.length - a.length);
  return (text) => {
    let result = printable(withLf(text));
    for (const secret of hidden) result = result.replaceAll(secret, HIDDEN);
    for (const [folder, name] of paths) {
      result = result.replace(new RegExp(`(?<![\\w.-])${escapeRegExp(folder)}(?![\\w-])`, "g"), () => name);
    }
    return result.replace(URL_TOKEN, `$1${HIDDEN}`).replace(URL_PASSWORD, `$1${HIDDEN}@`);
  };
}
