import { delimiter, dirname } from "node:path";
import { readText, writeAtomic } from "#system/files.ts";
import { selfCommand } from "#system/self.ts";
import { shellQuote } from "#system/text.ts";
import { type Project, statePath } from "./project.ts";

/** A PATH on which `team` is this very program, however that was installed. */
export function pathWithTeam(project: Project, path: string | undefined): string {
  const shim = statePath(project, "bin", "team");
  const script = `#!/bin/sh\nexec ${selfCommand().map(shellQuote).join(" ")} "$@"\n`;
  if (readText(shim) !== script) writeAtomic(shim, script, { mode: 0o755 });
  return [...new Set([dirname(shim), ...(path?.split(delimiter) ?? [])])].join(delimiter);
}
