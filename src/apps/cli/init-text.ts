import type { InitPlan } from "#features/setup/init/plan.ts";
import { type Cell, changed, columns, formatWarning, indented, next, paint, unchanged } from "./output.ts";

function settingsTable({ config }: InitPlan): string {
  const seats = Object.entries(config.agents).map(([name, { harness }]) => `${name} (${harness})`);
  const rows = [
    ["base", config.base],
    ["setup", config.setup?.run ?? "none"],
    ["gates", config.gates.map(({ run }) => run).join("; ") || "none"],
    ["seats", seats.join(", ")],
  ];
  return columns(
    rows.map(([name = "", value = ""]): Cell[] => [["dim", name], value]),
    "  ",
  );
}

function changesTable({ changes }: InitPlan): string {
  return columns(
    changes.map(({ action, path, about }): Cell[] => [["dim", action], path, ["dim", about]]),
    "  ",
  );
}

function remarks({ missing, notes }: InitPlan): string[] {
  return [missing.map(formatWarning).join("\n"), notes.map((note) => `${paint("dim", "·")} ${note}`).join("\n")];
}

function paragraphs(parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function planText(plan: InitPlan): string {
  const newConfig = plan.changes.some(({ path }) => path.endsWith("config.yaml"));
  return paragraphs([
    unchanged(`The plan for ${plan.root}. Nothing was written.`),
    changesTable(plan) || "  There is nothing to change.",
    newConfig ? indented(plan.configText.trimEnd(), "    ") : settingsTable(plan),
    ...remarks(plan),
  ]);
}

/** `commit` is the command that commits what init wrote. */
export function doneText(plan: InitPlan, commit: string | undefined): string {
  const steps = [
    commit && next(`Commit it: ${commit}`),
    next('Write a task: team task --title "…" --accept "a command that proves it"'),
    next("Or talk to a PM agent, who writes them: team up"),
  ];
  const fresh = plan.changes.length > 0;
  return paragraphs([
    `${fresh ? changed(`Set up ${plan.root}`) : unchanged(`${plan.root} is set up already. Nothing changed.`)}\n${settingsTable(plan)}`,
    changesTable(plan),
    ...remarks(plan),
    fresh && steps.filter(Boolean).join("\n"),
  ]);
}
