import { cancel, confirm, intro, isCancel, select, text } from "@clack/prompts";
import { HARNESS_NAMES } from "#core/project/harness-names.ts";
import { isSeatName, SEAT_NAME_RULE } from "#core/project/seats.ts";
import type { Settings } from "#features/setup/init/config-text.ts";
import type { Offer } from "#features/setup/init/plan.ts";
import type { Survey } from "#features/setup/init/survey.ts";
import { wordList } from "./arguments.ts";

const output = process.stderr;

/** Every question comes before the first write, so leaving at any of them changes nothing. */
async function answerTo<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await question;
  if (!isCancel(answer)) return answer as Exclude<T, symbol>;
  cancel("Nothing was written.", { output });
  return process.exit(130);
}

async function line(
  message: string,
  initialValue = "",
  check?: (value: string) => string | undefined,
): Promise<string> {
  const validate = (value = ""): string | undefined => check?.(value.trim());
  return (await answerTo(text({ message, initialValue, validate, output }))).trim();
}

async function askGates(detected: string[]): Promise<string[]> {
  const gates: string[] = [];
  for (const gate of detected)
    gates.push(await line("A gate, which must pass before anything lands (empty drops it)", gate));
  if (detected.length === 0) gates.push(await line("The command that runs the tests (empty for none yet)"));
  return gates.filter(Boolean);
}

function askHarness({ installed, defaults }: Survey): Promise<string> {
  const options = [...new Set([...installed, ...HARNESS_NAMES])].map((value) => ({
    value,
    label: installed.includes(value) ? `${value} (installed)` : value,
  }));
  return answerTo(select({ message: "The agent CLI", options, initialValue: defaults.harness, maxItems: 8, output }));
}

function seatsFault(typed: string): string | undefined {
  const names = wordList(typed);
  return names.length > 0 && names.every(isSeatName) ? undefined : SEAT_NAME_RULE;
}

/** Asks for what the command line left open, with what was detected filled in. */
export async function askSettings(survey: Survey, given: Partial<Settings>): Promise<Partial<Settings>> {
  const { defaults, checkout } = survey;
  intro(`Set up team in ${checkout.root}`, { output });
  const required = (value: string): string | undefined => (value ? undefined : "Name a branch.");
  const base = given.base ?? (await line("The branch that work lands on", defaults.base, required));
  const run =
    given.setup?.run ?? (await line("The command that installs dependencies (empty for none)", defaults.setup?.run));
  const setup = run === defaults.setup?.run ? defaults.setup : run ? { run } : undefined;
  const gates = given.gates ?? (await askGates(defaults.gates));
  const harness = given.harness ?? (await askHarness(survey));
  const agents = given.agents ?? wordList(await line("The workers' seats", defaults.agents.join(" "), seatsFault));
  return { ...given, base, setup, gates, harness, agents };
}

export function askOffer({ question, accepted }: Offer): Promise<boolean> {
  return answerTo(confirm({ message: question, initialValue: accepted, output }));
}
