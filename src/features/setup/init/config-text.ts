import { CONFIG_FORMAT, type Config } from "#core/project/config-schema.ts";
import { isRecord } from "#core/project/config-values.ts";
import { editYaml, flowYaml } from "#system/yaml-edit.ts";
import { readYaml } from "#system/yaml-read.ts";
import type { SetupCommand } from "../detect/toolchain.ts";

/** What init settles. */
export interface Settings {
  base: string;
  setup?: SetupCommand;
  gates: string[];
  agents: string[];
  harness: string;
  /** The PM talks, so it needs an agent CLI even where the workers are scripts. */
  pmHarness: string;
  models: Record<string, string>;
  pmModel?: string;
}

function items(values: string[], indent: string): string[] {
  return values.map((value) => `${indent}- ${flowYaml(value)}`);
}

function setupLines(setup: SetupCommand | undefined): string[] {
  const heading = "# Makes a fresh checkout ready for the gates.";
  if (!setup) return [heading, "# setup: ./install-dependencies"];
  if (!setup.inputs) return [heading, `setup: ${flowYaml(setup.run)}`];
  return [
    heading,
    "setup:",
    `  run: ${flowYaml(setup.run)}`,
    "  # Its result is kept until these change. Remove them if setup ever builds.",
    "  inputs:",
    ...items(setup.inputs, "    "),
  ];
}

export function newConfigText({ base, setup, gates, agents, harness, pmHarness, models, pmModel }: Settings): string {
  const categories = Object.entries(models).map(([name, model]) => `  ${flowYaml(name)}: ${flowYaml(model)}`);
  const program = harness === "command" ? ["    # command: [bash, /path/to/worker.sh]"] : [];
  const sections = [
    ["# Settings for team. `team config get` lists them all, with their defaults.", `format: ${CONFIG_FORMAT}`],
    ["# The branch that work lands on.", `base: ${flowYaml(base)}`],
    setupLines(setup),
    [
      "# Each must exit 0, on a clean checkout, before anything lands.",
      "# A slow one: { run: make e2e, timeout: 20m, when: land }",
      ...(gates.length > 0 ? ["gates:", ...items(gates, "  ")] : ["gates: []"]),
    ],
    ["# Ignored files that every checkout needs.", "# copy: [.env]"],
    [
      "# The seats. Each does one task at a time, in a worktree of its own.",
      "agents:",
      ...agents.flatMap((name) => [`  ${flowYaml(name)}:`, `    harness: ${harness}`, ...program]),
    ],
    [
      "# The model for each task category. Without one, the agent CLI chooses.",
      ...(categories.length > 0 ? ["models:", ...categories] : ["# models: { routine: vendor/light }"]),
    ],
    [
      "# The agent that plans and hands out the work.",
      "pm:",
      `  harness: ${pmHarness}`,
      ...(pmModel ? [`  model: ${flowYaml(pmModel)}`] : []),
    ],
    ["# local moves the base branch here only; push also pushes; pr opens pull requests.", "land: local"],
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

/** Sets a key inside a map, first spelling out what a default or a shorthand stood for. */
function setWithin(text: string, path: string[], value: unknown, spelledOut: object): string {
  const parent = path.slice(0, -1);
  const present = parent.reduce<unknown>((map, key) => (map as Record<string, unknown>)?.[key], readYaml(text).value);
  return isRecord(present)
    ? editYaml(text, path, value)
    : editYaml(text, parent, { ...spelledOut, [path.at(-1) ?? ""]: value });
}

/** Adds what was asked for to a config that exists. No seat, gate or comment is ever taken out. */
export function amendedConfigText(old: string, config: Config, asked: Partial<Settings>, harness: string): string {
  let text = old;
  if (asked.base && asked.base !== config.base) text = editYaml(text, ["base"], asked.base);
  if (asked.setup && asked.setup.run !== config.setup?.run) text = editYaml(text, ["setup"], asked.setup.run);

  const gates = asked.gates?.filter((gate) => !config.gates.some(({ run }) => run === gate)) ?? [];
  if (gates.length > 0) text = editYaml(text, ["gates"], [...[readYaml(text).value.gates ?? []].flat(), ...gates]);

  const seats = Object.fromEntries(
    Object.entries(config.agents).map(([name, seat]) => [name, { harness: seat.harness }]),
  );
  for (const name of asked.agents ?? Object.keys(seats).filter((seat) => seats[seat]?.harness !== "command")) {
    const seat = config.agents[name];
    if (seat && (!asked.harness || seat.harness === asked.harness)) continue;
    const keepsMore = seat && JSON.stringify(readYaml(text).value.agents ?? "").includes(`"${name}":{`);
    text = keepsMore
      ? editYaml(text, ["agents", name, "harness"], harness)
      : setWithin(text, ["agents", name], { harness }, seats);
  }

  for (const [category, model] of Object.entries(asked.models ?? {})) {
    if (config.models[category] !== model) text = setWithin(text, ["models", category], model, {});
  }
  if (asked.pmModel && asked.pmModel !== config.pm.model) {
    text = setWithin(text, ["pm", "model"], asked.pmModel, { harness: config.pm.harness });
  }
  return text;
}
