import { realpathSync, statSync } from "node:fs";
import { which } from "#system/exec.ts";
import { gitList } from "#system/git.ts";
import { sha256 } from "#system/hash.ts";
import type { Project } from "./project.ts";

const RUNTIMES = ["node", "python3", "python", "go", "rustc", "ruby", "java", "bun", "deno"];

/** Which language runtimes a command would get. An upgrade replaces the file, so none has to be started. */
function runtimeStamp(): string {
  return RUNTIMES.map((name) => {
    const program = which(name);
    if (!program) return "";
    const { size, mtimeMs } = statSync(program);
    return `${realpathSync(program)}:${size}:${mtimeMs}`;
  }).join("\n");
}

/**
 * Equal for two checkouts exactly when setup would leave the same result in both. It reads the checkout's index.
 * Undefined when the config lists no `inputs`, since then nothing says that a result can be kept.
 */
export async function setupStamp({ config: { setup } }: Project, checkout: string): Promise<string | undefined> {
  if (!setup?.inputs?.length) return undefined;
  const pathspecs = setup.inputs.map((glob) => `:(glob)${glob}`);
  const files = await gitList(checkout, ["ls-files", "-z", "--stage", "--", ...pathspecs]);
  return sha256(JSON.stringify([setup.run, files, runtimeStamp()]));
}
