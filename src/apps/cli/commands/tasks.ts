import { relative } from "node:path";
import type { Command } from "commander";
import { changeTask } from "#core/crew/change-task.ts";
import { createTask } from "#core/ledger/create-task.ts";
import { PRIORITIES, STATUSES, type TaskPatch } from "#core/ledger/task.ts";
import { ledgerPath, type Project } from "#core/project/project.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { writing } from "../action.ts";
import { choiceOf, commaList, contentOf, each, wordList } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import { type Answer, changed, next, unchanged } from "../output.ts";

interface FieldOptions extends TaskPatch {
  accept?: string[];
}

interface SetOptions extends FieldOptions {
  addLabel?: string[];
  removeLabel?: string[];
  addDep?: string[];
  removeDep?: string[];
  addMayChange?: string[];
}

function withFieldOptions(command: Command): Command {
  return command
    .option("--title <text>", "one line that says what to do")
    .option("--priority <level>", PRIORITIES.join(", "), choiceOf(PRIORITIES))
    .option("--agent <seat>", "the seat that should do it")
    .option("--deps <ids>", "tasks that must be done first", wordList)
    .option("--labels <labels>", "labels, between commas", commaList)
    .option("--category <name>", "picks the model through the config's `models`")
    .option("--scope <globs>", "the files that it may touch", commaList)
    .option("--may-change <globs>", "existing tests that it is meant to change", commaList)
    .option("--strong", "acceptance must also fail without the change")
    .option("--no-strong", "take that demand back")
    .option("--commit-title <text>", "the title of its landing commit")
    .option("--playbook <name>", "the playbook that it follows")
    .option("--accept <command>", "add an acceptance command; may be repeated", each);
}

const FIELD_OPTIONS = [
  ...["title", "status", "priority", "agent", "deps", "labels", "category", "scope", "mayChange"],
  ...["strong", "commitTitle", "playbook", "reason"],
];

/** An empty value removes its field. */
function patchOf(options: FieldOptions): TaskPatch {
  if (options.title?.trim() === "") refuse(USAGE, "The title is empty.", 'Give one: --title "…"');
  const given = Object.entries(options).filter(([field]) => FIELD_OPTIONS.includes(field));
  return Object.fromEntries(given.map(([field, value]) => [field, value === "" ? null : value]));
}

async function task(
  project: Project,
  id: string | undefined,
  options: FieldOptions & { file?: string },
): Promise<Answer> {
  const brief = options.file === undefined ? undefined : await contentOf(options.file, "brief");
  const created = await createTask(project, {
    ...patchOf(options),
    id,
    brief,
    briefSource: options.file,
    accept: options.accept,
    attempt: beginAttempt(project, brief),
  });
  const file = relative(project.cwd, ledgerPath(project, created.file));
  const advice = brief === undefined ? `Write the brief in ${file}, then run` : `The brief is ${file}. Start it`;
  return {
    json: { task: created },
    text: `${changed(`Created ${created.id}: ${created.title}`)}\n${next(`${advice}: team dispatch ${created.id}`)}`,
  };
}

async function set(project: Project, id: string, options: SetOptions): Promise<Answer> {
  if (Object.keys(options).every((option) => option === "json")) {
    refuse(USAGE, "Nothing to set.", "Name a field. See: team set --help");
  }
  const edit = {
    set: patchOf(options),
    add: { labels: options.addLabel, deps: options.addDep, mayChange: options.addMayChange },
    remove: { labels: options.removeLabel, deps: options.removeDep },
    accept: options.accept,
  };
  let same = false;
  const edited = await changeTask(project, id, edit, () => {
    same = true;
  });
  const text = same
    ? unchanged(`${edited.id} is like that already. Nothing changed.`)
    : changed(`Updated ${edited.id} (${edited.status}): ${edited.title}`);
  return { json: { task: edited }, text };
}

export function register(program: Command): void {
  withFieldOptions(program.command("task [id]").description("create a task and its brief"))
    .option("--file <brief>", "take the brief from a Markdown file, or - for standard input")
    .action(writing(task));

  withFieldOptions(program.command("set <id>").description("change a task's fields"))
    .option("--status <status>", STATUSES.filter((status) => status !== "done").join(", "), choiceOf(STATUSES))
    .option("--reason <text>", "why it is blocked or dropped")
    .option("--add-label <label>", "add a label", commaList)
    .option("--remove-label <label>", "remove a label", commaList)
    .option("--add-dep <id>", "add a dependency", wordList)
    .option("--remove-dep <id>", "remove a dependency", wordList)
    .option("--add-may-change <glob>", "allow it to change one more test", commaList)
    .action(writing(set));
}
