import { cpSync, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, normalize } from "node:path";
import { parseEnv } from "node:util";
import { readText, remove } from "#system/files.ts";
import { createRedactor, type Redactor, secretsIn } from "#system/redact.ts";
import { printable, withLf } from "#system/text.ts";
import { knownKeys } from "./credentials.ts";
import type { Project } from "./project.ts";

/** The ignored files that the config's `copy` lists and the owner's checkout has. */
export function localFiles({ config, root }: Project): string[] {
  const paths = config.copy.map((path) => normalize(path).replace(/\/$/, ""));
  return paths.filter((path) => existsSync(join(root, path)));
}

export function copyLocalFiles(project: Project, checkout: string): void {
  for (const path of localFiles(project)) {
    // A link left in its place would send the copy somewhere else.
    remove(join(checkout, path));
    cpSync(join(project.root, path), join(checkout, path), { recursive: true, dereference: true });
  }
}

function copiedSecrets(project: Project): string[] {
  return localFiles(project).flatMap((path) => {
    const file = join(project.root, path);
    if (!/^\.env|\.env$/.test(basename(path)) || !statSync(file).isFile()) return [];
    // Cleaned as output is before the search, so that the values match whatever way the file was saved.
    return Object.values(parseEnv(printable(withLf(readText(file) ?? ""))) as Record<string, string>);
  });
}

/** For all that goes from a program's output into the ledger, or out of this machine. */
export function projectRedactor(project: Project, checkout?: string): Redactor {
  const seats = [project.config.pm, ...Object.values(project.config.agents)];
  const environments = [process.env, ...seats.map((seat) => seat.env)];
  const folders = { [homedir()]: "~", [project.stateDir]: "$STATE", [project.root]: ".", [checkout ?? ""]: "." };
  return createRedactor([...environments.flatMap(secretsIn), ...copiedSecrets(project), ...knownKeys()], folders);
}
