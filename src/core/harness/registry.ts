import { refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import type { Harness } from "./harness.ts";

const HARNESSES: Record<string, () => Promise<Harness>> = {
  command: async () => (await import("./command.ts")).commandHarness,
};

export const HARNESS_NAMES: string[] = Object.keys(HARNESSES);

export async function loadHarness(name: string): Promise<Harness> {
  const load = Object.hasOwn(HARNESSES, name) ? HARNESSES[name] : undefined;
  if (load) return load();
  const fix = `${didYouMean(name, HARNESS_NAMES)}The harnesses are: ${HARNESS_NAMES.join(", ")}.`;
  return refuse("unknown-harness", `There is no harness ${name}.`, fix);
}
