import { git } from "#system/git.ts";
import { type GitObject, readObjects } from "#system/git-objects.ts";

interface TreeEntry {
  mode: string;
  id: string;
  /** In latin1, which keeps any name's bytes as they are. */
  name: string;
}

function entriesOf(tree: GitObject | undefined): TreeEntry[] {
  if (!tree) return [];
  const entries: TreeEntry[] = [];
  const { content } = tree;
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(" ", at);
    const idStart = content.indexOf(0, space) + 1;
    const end = idStart + tree.id.length / 2;
    const name = content.toString("latin1", space + 1, idStart - 1);
    entries.push({ mode: content.toString("latin1", at, space), name, id: content.toString("hex", idStart, end) });
    at = end;
  }
  return entries;
}

async function writeTrees(root: string, trees: TreeEntry[][]): Promise<string[]> {
  if (trees.length === 0) return [];
  const type = (mode: string): string => ({ 40000: "tree", 160000: "commit" })[mode] ?? "blob";
  const line = ({ mode, id, name }: TreeEntry): string => `${mode} ${type(mode)} ${id}\t${name}\0`;
  const input = Buffer.from(trees.map((entries) => `${entries.map(line).join("")}\0`).join(""), "latin1");
  return (await git(root, ["mktree", "-z", "--missing", "--batch"], { input })).split("\n");
}

function isDocsFolder({ mode, name }: TreeEntry): boolean {
  return name === "docs" && mode === "40000";
}

/**
 * Each revision's tree without the ledger paths. It rewrites only the two top levels, with the same few processes for
 * one revision or a thousand, where an index would list every file of each.
 */
export async function codeTrees(root: string, revisions: string[]): Promise<string[]> {
  const objects = await readObjects(
    root,
    revisions.flatMap((revision) => [`${revision}^{tree}`, `${revision}:docs`]),
  );
  const tops = revisions.map((_, at) => entriesOf(objects[2 * at]).filter(({ name }) => name !== ".team"));
  const docs = tops.map((top, at) =>
    top.some(isDocsFolder) ? entriesOf(objects[2 * at + 1]).filter(({ name }) => name !== "team") : [],
  );
  const docsIds = await writeTrees(
    root,
    docs.filter((entries) => entries.length > 0),
  );
  let next = 0;
  const rewritten = tops.map((top, at) =>
    top.flatMap((entry) => {
      if (!isDocsFolder(entry)) return entry;
      return docs[at]?.length ? { ...entry, id: docsIds[next++] as string } : [];
    }),
  );
  return writeTrees(root, rewritten);
}

export async function codeTree(root: string, revision: string): Promise<string> {
  return (await codeTrees(root, [revision]))[0] as string;
}
