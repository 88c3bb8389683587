import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { count, some } from "#system/text.ts";
import { reading } from "../action.ts";
import { type Answer, changed, next, unchanged } from "../output.ts";

async function reconcile(project: Project): Promise<Answer> {
  const result = await (await import("#features/setup/reconcile/reconcile.ts")).reconcile(project);
  const { tasks, decisions, files, merging, conflicts } = result;
  const lines = [
    ...tasks.map(({ from, to, title, dependants }) =>
      changed(
        `${from} is now ${to}: ${title}${dependants.length > 0 ? ` (also in the deps of ${some(dependants)})` : ""}`,
      ),
    ),
    ...decisions.map(([from, to]) => changed(`Your decision ${from} is now ${to}.`)),
    files.length > 0
      ? changed(`Mended ${count(files.length, "ledger file")}.`)
      : unchanged("There is nothing to mend."),
  ];
  if (conflicts.length > 0) lines.push(next(`Resolve and add ${some(conflicts)}, then: git commit --no-edit`));
  else if (merging) lines.push(next("Finish the merge: git commit --no-edit"));
  else if (files.length > 0) lines.push(next("Record it: team commit"));
  return { json: { ...result }, text: lines.join("\n") };
}

export function register(program: Command): void {
  program
    .command("reconcile")
    .description("mend the ledger after a merge with another clone: clashing ids, the board, decisions, threads")
    // Stored notes and reports wait, since their files may hold conflict markers.
    .action(reading(reconcile));
}
