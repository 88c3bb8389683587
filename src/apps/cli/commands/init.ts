import { type Command, InvalidArgumentError, Option } from "commander";
import type { Settings } from "#features/setup/init/config-text.ts";
import { answering } from "../action.ts";
import { each, wordList } from "../arguments.ts";
import { doneText, planText } from "../init-text.ts";
import type { Answer } from "../output.ts";
import { TERMINAL_OBSERVER } from "../progress.ts";

interface InitOptions extends Partial<Pick<Settings, "base" | "agents" | "harness" | "pmModel">> {
  yes?: boolean;
  print?: boolean;
  json?: boolean;
  setup?: string;
  gate?: string[];
  taskModels?: Record<string, string>;
  copy?: boolean;
  skills: boolean;
}

function modelMap(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = wordList(value).map((pair) => /^([\w.-]+)=(.+)$/.exec(pair)?.slice(1));
  if (pairs.includes(undefined))
    throw new InvalidArgumentError("Write it as 'routine=vendor/light analysis=vendor/strong'.");
  return { ...earlier, ...Object.fromEntries(pairs as string[][]) };
}

function seatList(value: string, earlier?: string[]): string[] {
  if (wordList(value).length === 0) throw new InvalidArgumentError("Name at least one seat.");
  return wordList(value, earlier);
}

function settingsOf({ base, setup, gate, agents, harness, taskModels, pmModel }: InitOptions): Partial<Settings> {
  const given = {
    base,
    setup: setup === undefined ? undefined : { run: setup },
    gates: gate,
    agents,
    harness: harness?.toLowerCase(),
    models: taskModels,
    pmModel,
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

async function init(options: InitOptions): Promise<Answer> {
  const { surveyProject, planInit, applyInit, commitAdvice, defaultSkillsMode, withSpecGate } = await import(
    "#features/setup/init/init.ts"
  );
  const survey = await surveyProject(process.cwd(), options.base);
  const interactive = process.stdin.isTTY && process.stderr.isTTY && !options.yes && !options.print && !options.json;
  const questions = interactive ? await import("../init-questions.ts") : undefined;
  const given = settingsOf(options);
  if (given.gates && !survey.existing) given.gates = withSpecGate(given.gates, survey.detected);
  const asked = questions && !survey.existing ? await questions.askSettings(survey, given) : given;
  const skills = options.copy ? "copy" : options.skills ? defaultSkillsMode() : "none";
  const plan = await planInit(survey, { asked, skills, decide: questions?.askOffer });
  const { root, config, missing, notes } = plan;
  const changes = plan.changes.map(({ path, action, about }) => ({ path, action, about }));
  const json = { root, written: !options.print, config, changes, missing, notes, installed: survey.installed };
  if (options.print) return { json, text: planText(plan) };
  await applyInit(plan, TERMINAL_OBSERVER);
  const commit = await commitAdvice(plan, process.cwd());
  return { json: { ...json, commit }, text: doneText(plan, commit) };
}

export function register(program: Command): void {
  program
    .command("init")
    .alias("bootstrap")
    .description("set this repository up: config, ledger and skills")
    .option("-y, --yes", "take what was detected, and ask nothing")
    .option("--print", "show the plan, and write nothing")
    .option("--agents <seats>", 'the workers\' seats, as in "dev verify"', seatList)
    .option("--harness <name>", "the agent CLI that they run")
    .option("--gate <command>", "a command that must pass before anything lands; may be repeated", each)
    .option("--setup <command>", "the command that installs dependencies")
    .option("--base <branch>", "the branch that work lands on")
    .option("--task-models <map>", 'a model for each task category, as in "routine=vendor/light"', modelMap)
    .option("--pm-model <model>", "the PM's model")
    .addOption(new Option("--copy", "copy the skills into the project, in place of links").conflicts("skills"))
    .option("--no-skills", "install no skills")
    .action(answering(init));
}
