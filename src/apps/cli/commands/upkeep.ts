import { relative, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Project } from "#core/project/project.ts";
import type { Collected } from "#features/setup/gc/gc.ts";
import type { Kind } from "#features/setup/gc/spare.ts";
import {
  findSavedWork,
  listSavedWork,
  savedChanges,
  savedFolders,
  savedPath,
} from "#features/setup/restore/saved-work.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { count, shellQuote, some } from "#system/text.ts";
import { reading } from "../action.ts";
import { type Answer, type Cell, changed, columns, localTime, next, paint, unchanged } from "../output.ts";

const DAY = 86_400_000;
const USUAL_DAYS = 14;

const NOUNS: Record<Kind, [string, string?]> = {
  log: ["log"],
  evidence: ["stored result"],
  checkout: ["review checkout"],
  worktree: ["retired seat's worktree", "retired seats' worktrees"],
  launch: ["earlier launch", "earlier launches"],
  mail: ["acknowledged message"],
  scratch: ["scratch folder"],
  branch: ["landed branch", "landed branches"],
};

function days(value: string): number {
  if (!/^\d+(\.\d+)?d?$/.test(value)) throw new InvalidArgumentError("Give a number of days.");
  return Number.parseFloat(value);
}

function size(items: Collected["spare"]): string {
  const kib = items.reduce((sum, { bytes }) => sum + bytes, 0) / 1024;
  if (kib === 0) return "";
  return kib < 1024 ? `${Math.ceil(kib)} KiB` : `${(kib / 1024).toFixed(1)} MiB`;
}

async function gc(project: Project, { yes = false, olderThan }: { yes?: boolean; olderThan: number }): Promise<Answer> {
  const { collectGarbage } = await import("#features/setup/gc/gc.ts");
  const { spare, kept } = await collectGarbage(project, olderThan * DAY, yes);
  const short = ({ kind, name }: { kind: Kind; name: string }): string =>
    kind === "branch" ? name : relative(project.stateDir, name);
  const rows = Object.entries(NOUNS).flatMap(([kind, nouns]): Cell[][] => {
    const items = spare.filter((item) => item.kind === kind);
    const names = ["branch", "worktree", "checkout"].includes(kind) ? some(items.map(short)) : "";
    return items.length > 0 ? [[count(items.length, ...nouns), size(items), ["dim", names]]] : [];
  });
  const heading = yes ? changed("Removed:") : unchanged("Spare, and not yet removed:");
  const age = olderThan === USUAL_DAYS ? "" : ` --older-than ${olderThan}`;
  const lines = [
    spare.length > 0 ? `${heading}\n${columns(rows, "  ")}` : unchanged("There is nothing to remove."),
    ...kept.slice(0, 20).map((item) => `${paint("dim", "·")} Kept ${short(item)}: ${item.reason}.`),
    kept.length > 20 && `  and ${kept.length - 20} more; --json lists them all`,
    !yes && spare.length > 0 && next(`Remove what is spare: team gc --yes${age}`),
  ];
  return { json: { removed: yes, spare, kept }, text: lines.filter(Boolean).join("\n") };
}

async function listSaved(project: Project): Promise<Answer> {
  const saved = [];
  for (const work of await listSavedWork(project)) {
    saved.push({ ...work, files: (await savedChanges(project, work)).map(({ path }) => path) });
  }
  const folders = savedFolders(project);
  const lines = [
    columns(saved.map(({ name, time, files }): Cell[] => [name, ["dim", localTime(time)], some(files, 3)])),
    ...folders.map((folder) => `${paint("dim", "·")} Kept outside git: ${savedPath(folder)}`),
    saved[0] && next(`Make a branch of one, or add --to FOLDER for its files: team restore ${saved[0].name}`),
  ];
  return { json: { saved, folders }, text: lines.filter(Boolean).join("\n") || unchanged("No work is saved.") };
}

async function restore(
  project: Project,
  name: string | undefined,
  options: { branch?: string; to?: string },
): Promise<Answer> {
  if (name === undefined) {
    if (options.branch || options.to) refuse(USAGE, "No saved work is named.", "See its names: team restore");
    return listSaved(project);
  }
  const { restoreAsBranch, restoreFiles } = await import("#features/setup/restore/restore.ts");
  const saved = await findSavedWork(project, name);
  const staged = saved.staged ? [`  Another version was staged. See it: git show ${saved.staged}`] : [];
  if (options.to !== undefined) {
    const folder = resolve(project.cwd, options.to);
    const { written, notDeleted } = await restoreFiles(project, saved, folder);
    const lines = [
      written.length > 0 ? changed(`Wrote ${some(written)} in ${folder}`) : unchanged(`${folder} has it all already.`),
      ...(notDeleted.length > 0 ? [`  The saved work also deletes ${some(notDeleted)}. That was not done.`] : []),
    ];
    return { json: { saved, folder, written, notDeleted }, text: [...lines, ...staged].join("\n") };
  }
  const branch = options.branch ?? `restored/${saved.name}`;
  const created = await restoreAsBranch(project, saved, branch);
  const heading = created ? changed(`Restored it as the branch ${branch}`) : unchanged(`${branch} has it already.`);
  const advice = next(`Open it beside this checkout: git worktree add ../restored ${shellQuote(branch)}`);
  return { json: { saved, branch, created }, text: [heading, ...staged, advice].join("\n") };
}

export function register(program: Command): void {
  program
    .command("gc")
    .description("list old logs, spare checkouts, acknowledged mail and landed branches")
    .option("-y, --yes", "remove them")
    .option("--older-than <days>", "how old logs, checkouts and mail must be", days, USUAL_DAYS)
    .action(reading(gc));

  program
    .command("restore [saved]")
    .description("list the work that was saved from seats, or bring some back by its name or task")
    .option("--branch <name>", "the new branch that gets it; otherwise one under restored/")
    .addOption(new Option("--to <folder>", "write its files there instead, overwriting no change").conflicts("branch"))
    .action(reading(restore));
}
