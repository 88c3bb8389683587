import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { commitMessageHook } from "#core/ledger/commit-message.ts";
import { LEDGER_PATHS } from "#core/project/ledger-paths.ts";
import { isInside } from "#system/files.ts";
import { resolveCommit, uncommittedPaths } from "#system/git.ts";
import { shellQuote } from "#system/text.ts";
import type { Change } from "./change.ts";

/** The command that commits what init wrote and nothing else. A repository's first commit is advised elsewhere. */
export async function commitAdvice(
  { root, changes }: { root: string; changes: Pick<Change, "path" | "action">[] },
  cwd: string,
): Promise<string | undefined> {
  if (changes.length === 0 || !(await resolveCommit(root, "HEAD"))) return undefined;
  const written = changes
    .filter(({ action, path }) => action !== "link" && !path.endsWith("info/exclude"))
    .map(
      ({ path }) =>
        LEDGER_PATHS.find((folder) => isInside(folder, path)) ?? relative(root, realpathSync(join(root, path))),
    );
  const pending = await uncommittedPaths(root, written);
  const paths = [...new Set(written)].filter((path) => pending.some((file) => isInside(path, file)));
  if (paths.length === 0) return undefined;
  const git = realpathSync(cwd) === root ? "git" : `git -C ${shellQuote(root)}`;
  const list = paths.map(shellQuote).join(" ");
  // Such a hook most often demands Conventional Commits.
  const title = (await commitMessageHook(root)) ? "chore: set up team" : "Set up team";
  return `${git} add ${list} && ${git} commit -m "${title}" ${list}`;
}
