import { exec } from "#system/exec.ts";
import { isOlderVersion } from "#system/text.ts";
import type { AgentCli } from "./registry.ts";

/** The version that the program at this path reports, if it starts at all. */
export async function installedVersion(path: string, env?: NodeJS.ProcessEnv): Promise<string | undefined> {
  const { exitCode, stdout, stderr } = await exec(path, ["--version"], { env, timeoutMs: 20_000 });
  return exitCode === 0 ? /\d+\.\d+\.\d+/.exec(`${stdout}\n${stderr}`)?.[0] : undefined;
}

export function isBelowFloor({ floor }: AgentCli, version: string): boolean {
  return floor !== undefined && isOlderVersion(version, floor);
}
