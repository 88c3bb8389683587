import { posix } from "node:path";
import { gitList } from "#system/git.ts";
import type { Merged } from "../stack.ts";

const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|[^/]+\.csproj)$/;

/**
 * Tells the paths that lie in a package which the change itself creates, and where the base has no test. Its runner
 * config can switch no old test off, and taking that away would only break the package.
 */
export async function inNewPackage(
  root: string,
  { below, changes }: Merged,
  isTest: (path: string) => boolean,
): Promise<(path: string) => boolean> {
  const created = changes.filter(
    ({ path, before }) => !before && MANIFEST.test(path) && !/(^|\/)node_modules\//.test(path),
  );
  const folders: string[] = [];
  for (const folder of new Set(created.map(({ path }) => posix.dirname(path)))) {
    const old = await gitList(root, ["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", below, "--", folder]);
    if (!old.some(isTest)) folders.push(folder === "." ? "" : `${folder}/`);
  }
  return (path) => folders.some((folder) => path.startsWith(folder));
}
