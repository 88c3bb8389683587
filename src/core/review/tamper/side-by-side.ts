import { git } from "#system/git.ts";
import { code, fence } from "#system/markdown.ts";
import { projectRedactor } from "../../project/local-files.ts";
import type { Project } from "../../project/project.ts";
import type { Merged } from "../stack.ts";
import type { ProtectedChange } from "./protected-changes.ts";

const MOST_TESTS = 8;
const MOST_TEST_LINES = 30;
const MOST_DIFF_LINES = 120;

/** The test that a runner calls `name`: from the line that names it to where the indentation comes back. */
function testNamed(text: string, name: string): string | undefined {
  const lines = text.split(/\r?\n/);
  const forms = [`"${name}"`, `'${name}'`, `\`${name}\``, ` ${name}(`];
  const start = lines.findIndex(
    (line) => forms.some((form) => line.includes(form)) && /test|it\b|fn |func /i.test(line),
  );
  if (start < 0) return undefined;
  const depth = lines[start]?.search(/\S/) ?? 0;
  const length = lines.slice(start + 1).findIndex((line) => line.trim() !== "" && line.search(/\S/) <= depth) + 1;
  const end = length === 0 ? lines.length : start + length + (/^\s*[)}]/.test(lines[start + length] ?? "") ? 1 : 0);
  return lines
    .slice(start, Math.min(end, start + MOST_TEST_LINES))
    .map((line) => line.slice(depth))
    .join("\n")
    .trimEnd();
}

/** The lines that both versions begin and end with are left unmarked, so that the eye goes to the rest. */
function marked(old: string[], now: string[]): string {
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const mark = (sign: string, lines: string[]): string[] => lines.map((line) => `${sign} ${line}`);
  return [
    ...mark(" ", old.slice(0, head)),
    ...mark("-", old.slice(head, old.length - tail)),
    ...mark("+", now.slice(head, now.length - tail)),
    ...mark(" ", old.slice(old.length - tail)),
  ].join("\n");
}

function beforeAndAfter(name: string, changes: ProtectedChange[]): string | undefined {
  for (const { path, oldText } of changes) {
    const old = testNamed(oldText, name);
    if (!old) continue;
    const now = [...changes]
      .sort((a, b) => Number(b.path === path) - Number(a.path === path))
      .map(({ newText }) => testNamed(newText, name))
      .find(Boolean);
    // An old test that was renamed, or that stands unchanged, is better seen in the diff.
    if (!now || now === old) return undefined;
    return `${code(name)} in ${code(path)}, before and after:\n\n${fence(marked(old.split("\n"), now.split("\n")), "diff")}`;
  }
  return undefined;
}

async function diffOf({ root }: Project, merged: Merged, changes: ProtectedChange[]): Promise<string> {
  const paths = changes.slice(0, 200).map(({ path }) => path);
  const diff = await git(root, [
    "--literal-pathspecs",
    "diff-tree",
    "-p",
    "-M",
    merged.below,
    merged.codeTree,
    "--",
    ...paths,
  ]);
  const lines = diff.split("\n").filter((line) => !/^(diff --git|index) /.test(line));
  const shown = lines.slice(0, MOST_DIFF_LINES).map((line) => line.slice(0, 300));
  const rest = lines.length - shown.length;
  return fence(shown.join("\n"), "diff") + (rest > 0 ? `\n\n${rest} more lines: \`team show --diff\` has them.` : "");
}

/** What a person needs to judge changed tests: each failing old one beside its replacement, else the diff. */
export async function sideBySide(
  project: Project,
  merged: Merged,
  changes: ProtectedChange[],
  failing: string[],
): Promise<string> {
  const pairs = failing.slice(0, MOST_TESTS).map((name) => beforeAndAfter(name, changes));
  const complete = pairs.length > 0 && pairs.every(Boolean) && failing.length <= MOST_TESTS;
  const blocks = [...pairs.filter(Boolean), ...(complete ? [] : [await diffOf(project, merged, changes)])];
  return projectRedactor(project)(blocks.join("\n\n"));
}
