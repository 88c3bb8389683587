import picomatch from "picomatch";
import { isInside } from "#system/files.ts";

/** Matches paths against globs as people write them: a folder stands for all below it, and a plain path for itself. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const tidy = globs.map((glob) => glob.replace(/^(!?)\.?\//, "$1").replace(/\/$/, "")).filter(Boolean);
  const matcher = (patterns: string[]): ((path: string) => boolean) => {
    const matches = picomatch(
      patterns.flatMap((pattern) => (pattern.endsWith("*") ? pattern : [pattern, `${pattern}/**`])),
      { dot: true },
    );
    return (path) => patterns.some((pattern) => isInside(pattern, path)) || matches(path);
  };
  const included = matcher(tidy.filter((glob) => !glob.startsWith("!")));
  const excluded = matcher(tidy.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : [])));
  return (path) => included(path) && !excluded(path);
}
