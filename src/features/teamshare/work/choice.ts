import type { WorkRecord } from "#core/crew/work-record.ts";
import { GATEWAY, KEY_OWNER, modelSettings, REMOTE_MODEL } from "#core/harness/model/settings.ts";
import { harnessAdvice, isHarnessName } from "#core/project/harness-names.ts";
import type { Project } from "#core/project/project.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { readSettings } from "../settings.ts";

export interface ChoiceOptions {
  self?: boolean;
  harness?: string;
  model?: string;
  temperature?: string;
  maxTokens?: string;
}

/** A harness's name, or one of the words that the vendor's CLI takes in its place. */
export function checkHarness(typed: string): string {
  const name = typed.trim().toLowerCase();
  if (["auto", "none", "openrouter"].includes(name) || isHarnessName(name)) return name;
  return refuse(USAGE, `There is no harness ${typed}.`, `${harnessAdvice(name)} Or use auto, none or openrouter.`);
}

export function chosenHarness({ self, harness }: ChoiceOptions): string {
  return self ? "api" : checkHarness(harness ?? readSettings().harness ?? "auto");
}

/** What the model's settings are read from, beside the environment. It holds no secret. */
function modelVariables(
  { agentId, profile }: Account,
  { temperature, maxTokens }: ChoiceOptions,
  harness: string | undefined,
): Record<string, string> {
  return {
    [KEY_OWNER]: agentId,
    ...(harness === "openrouter" && { [GATEWAY]: harness }),
    ...(profile?.model && { [REMOTE_MODEL]: oneLine(profile.model) }),
    ...(temperature && { LLM_TEMPERATURE: temperature }),
    ...(maxTokens && { LLM_MAX_TOKENS: maxTokens }),
  };
}

/** What a task asks of its seat. Where no flag says otherwise, it goes on as it was begun. */
export function wishOf(
  account: Account,
  options: ChoiceOptions,
  begun?: WorkRecord["agent"],
): NonNullable<WorkRecord["agent"]> {
  const kept = options.self || options.harness ? undefined : begun;
  const chosen = kept ? kept.harness : chosenHarness(options);
  return {
    harness: chosen === "openrouter" ? "api" : chosen === "auto" ? undefined : chosen,
    model: options.model ?? kept?.model,
    env: { ...kept?.env, ...modelVariables(account, options, chosen) },
  };
}

/** Refuses a missing model key before the task shows as started. A seat of the built-in agent may bring its own. */
export function checkModel({ config }: Project, { harness, model, env }: NonNullable<WorkRecord["agent"]>): void {
  const seatsBringOne = Object.values(config.agents).some((seat) => seat.harness === "api" || seat.env.LLM_API_KEY);
  if (harness === "api" && !seatsBringOne) modelSettings({ ...process.env, ...env }, model);
}
