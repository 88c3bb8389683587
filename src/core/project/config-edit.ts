import { join } from "node:path";
import { parse } from "yaml";
import { readUserFile, writeAtomic } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { inFile, refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { editYaml } from "#system/yaml-edit.ts";
import { foldKey } from "#system/yaml-read.ts";
import { parseConfig } from "./config-file.ts";
import { CONFIG_KEYS, type Config } from "./config-schema.ts";
import { CONFIG_FILE } from "./ledger-paths.ts";
import { type Project, requireBaseCheckout, statePath } from "./project.ts";
import { authorize } from "./rights.ts";

/** The value in force for a dotted key, defaults included. Null for a setting that has none. */
export function configValue(config: Config, key: string): unknown {
  let value: unknown = config;
  for (const [depth, step] of key.split(".").entries()) {
    const known = depth === 0 ? CONFIG_KEYS : Object.keys(value ?? {});
    const name = known.find((candidate) => foldKey(candidate) === foldKey(step));
    if (name === undefined)
      refuse("unknown-key", `There is no setting ${key}.`, `${didYouMean(step, known)}See them all: team config get`);
    value = (value as Record<string, unknown>)[name] ?? null;
  }
  return value;
}

/** A list or a map is typed as YAML; anything else is the text itself, so that a command needs no second quoting. */
function typedValue(typed: string): unknown {
  if (/^(0|[1-9]\d{0,8}|true|false)$/.test(typed)) return JSON.parse(typed);
  if (!/^(\[.*\]|\{.*\})$/s.test(typed)) return typed;
  try {
    return parse(typed, { logLevel: "error" });
  } catch {
    return refuse(
      "invalid-yaml",
      `${typed} is not a YAML list or map.`,
      `Write it as '["one", "two"]' or '{ key: value }'.`,
    );
  }
}

/** Changes one setting, or removes it when there is no value, and only if the whole config is valid afterwards. */
export async function setConfigValue(project: Project, key: string, typed: string | undefined): Promise<Config> {
  authorize(project, "configure");
  // Naming another base is how a project whose branch was renamed gets going again.
  if (key !== "base" || project.ledgerRoot !== project.root) await requireBaseCheckout(project);
  const file = join(project.root, CONFIG_FILE);
  return withLock(statePath(project, "locks", "ledger"), () =>
    inFile(CONFIG_FILE, () => {
      const text = editYaml(
        readUserFile(file, "config"),
        key.split("."),
        typed === undefined ? typed : typedValue(typed),
      );
      const config = parseConfig(text);
      writeAtomic(file, text);
      return config;
    }),
  );
}
