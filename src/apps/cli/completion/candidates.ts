import { type Argument, Command, type Option } from "commander";
import { readLedger } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import { openProject, type Project } from "#core/project/project.ts";
import { roster } from "#core/project/seats.ts";
import { oneLine } from "#system/text.ts";
import { groupsFor } from "../groups.ts";

export type Candidate = [word: string, description?: string];

type Source = (project: Project, typed: string) => Candidate[] | Promise<Candidate[]>;

/** Finished tasks are offered once something is typed, or they would soon bury the open ones. */
const tasks: Source = async (project, typed) => {
  const all = (await readLedger(project)).tasks;
  const offered = typed === "" && all.some(isOpen) ? all.filter(isOpen) : all;
  return offered.map(({ id, status, title }) => [id, `${status}: ${title}`]);
};

const seats: Source = (project) => roster(project).map((seat) => [seat, "seat"]);

const changes: Source = async ({ root }) =>
  (await import("#features/setup/import/openspec.ts")).openChanges(root).map((name) => [name]);

const saved: Source = async (project) =>
  (await (await import("#features/setup/restore/saved-work.ts")).listSavedWork(project)).map(({ name }) => [name]);

/** By the placeholder's name in the command's definition. One such as `seat-or-id` takes from two. */
const SOURCES = new Map(Object.entries({ id: tasks, ids: tasks, task: tasks, seat: seats, change: changes, saved }));

/** These ids are not those of existing tasks. */
const NOT_TASKS = /^team (task id$|meeting |schedule |hub |teamshare )|--reply-to$/;

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}

async function valuesOf(command: Command, place: Argument | Option, typed: string): Promise<Candidate[]> {
  const choices = place.argChoices ?? (place.parseArg as { choices?: string[] } | undefined)?.choices;
  if (choices) return choices.map((choice) => [choice]);
  const [label, placeholder = ""] =
    "flags" in place ? [place.long, /[<[]([\w-]+)/.exec(place.flags)?.[1]] : [place.name(), place.name()];
  const foreign = NOT_TASKS.test(`${pathOf(command)} ${label}`);
  const names = placeholder.split("-or-").filter((name) => !(foreign && name === "id"));
  const sources = names.flatMap((name) => SOURCES.get(name) ?? []);
  if (sources.length === 0) return [];
  const project = await openProject({ tolerateBadConfig: true });
  // In a list such as `T1,T2`, the last item is the one being typed.
  const before = typed.slice(0, typed.lastIndexOf(",") + 1);
  const found = await Promise.all(sources.map((source) => source(project, typed.slice(before.length))));
  return found.flat().map(([word, description]) => [before + word, description]);
}

function optionOf({ options }: Command, word: string): Option | undefined {
  return options.find(({ short, long }) => word === short || word === long);
}

async function candidatesAfter(program: Command, before: string[], typed: string): Promise<Candidate[]> {
  let command = program;
  let awaited: Option | undefined;
  let position = 0;
  for (const word of before) {
    const below = position === 0 && command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (awaited) awaited = undefined;
    else if (word.startsWith("-")) awaited = [optionOf(command, word)].find((option) => option?.required);
    else if (below) command = below;
    else if (command !== program || word !== "help") position++;
  }
  if (awaited) return valuesOf(command, awaited, typed);
  const [joined, flag = "", value = ""] = /^(--[\w-]+)=(.*)/.exec(typed) ?? [];
  const option = joined && optionOf(command, flag);
  if (option) return (await valuesOf(command, option, value)).map(([word, about]) => [`${flag}=${word}`, about]);
  const help = command.createHelp();
  if (typed.startsWith("-")) {
    const flags = help
      .visibleOptions(command)
      .map(({ long, short, description }): Candidate => [long ?? short ?? "", description]);
    return [...flags, ["--json", "print one JSON document"]];
  }
  if (command.commands.length > 0 && position === 0) {
    return help.visibleCommands(command).map((each) => [each.name(), each.description()]);
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  return argument ? valuesOf(command, argument, typed) : [];
}

/** What may stand in the place of the last word, from the same definitions that parse the command line. */
export async function candidatesFor(words: string[]): Promise<Candidate[]> {
  // Bash makes three words of `--agent=dev`.
  const before = words.slice(0, -1).filter((word) => word !== "=");
  const [typed = ""] = words.slice(-1).filter((word) => word !== "=");
  const program = new Command("team").version("", "-V, --version", "print the version");
  for (const group of groupsFor(before)) (await group.load()).register(program);
  // A word goes onto the command line as it is, so none may hold what a shell would act on.
  return (await candidatesAfter(program, before, typed))
    .filter(([word]) => /^[\w.,:=/-]+$/.test(word) && word.toLowerCase().startsWith(typed.toLowerCase()))
    .map(([word, description = ""]) => [word, oneLine(description, 80)]);
}
