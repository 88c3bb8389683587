import { join } from "node:path";

declare const TEAM_VERSION: string;
declare const TEAM_BUILD: string;

export const version: string = typeof TEAM_VERSION === "string" ? TEAM_VERSION : "unbuilt";

/** Differs between builds, so that a cache never outlives the code that filled it. */
export const buildId: string = typeof TEAM_BUILD === "string" ? TEAM_BUILD : "unbuilt";

/** A path inside the installed package. Every chunk of the bundle sits directly in dist/. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dirname, "..", ...parts);
}

/** The argument list that starts this very program, whatever PATH holds. */
export function selfCommand(...args: string[]): [string, ...string[]] {
  return [process.execPath, packagePath("bin", "team.mjs"), ...args];
}
