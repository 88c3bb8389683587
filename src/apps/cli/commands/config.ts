import type { Command } from "commander";
import { configValue, setConfigValue } from "#core/project/config-edit.ts";
import type { Project } from "#core/project/project.ts";
import { blockYaml } from "#system/yaml-edit.ts";
import { reading } from "../action.ts";
import { type Answer, changed } from "../output.ts";

function get({ config }: Project, key: string | undefined): Answer {
  const value = configValue(config, key);
  const text = typeof value === "object" && value !== null ? blockYaml(value).trimEnd() : String(value ?? "");
  return { json: key === undefined ? { config: value } : { key, value }, text };
}

async function set(project: Project, key: string, typed: string): Promise<Answer> {
  const value = configValue(await setConfigValue(project, key, typed), key);
  return { json: { key, value }, text: changed(`Set ${key} to ${typed}.`) };
}

async function unset(project: Project, key: string): Promise<Answer> {
  await setConfigValue(project, key, undefined);
  return { json: { key }, text: changed(`Removed ${key}.`) };
}

export function register(program: Command): void {
  const config = program.command("config").description("read or change .team/config.yaml");
  config
    .command("get [key]", { isDefault: true })
    .description("print a setting, or all of them, with defaults filled in")
    .action(reading(get));
  // A config with a mistake in it must stay open to the command that mends it.
  const mending = { tolerateBadConfig: true };
  config
    .command("set <key> <value>")
    .description("change a setting, such as limits.workers")
    .action(reading(set, mending));
  config
    .command("unset <key>")
    .description("remove a setting, so that its default holds")
    .action(reading(unset, mending));
}
