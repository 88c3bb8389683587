import { join } from "node:path";
import { readUserFile, writeAtomic } from "#system/files.ts";
import { inFile, problemsOf, Refusal, refuse } from "#system/problems.ts";
import { editYaml } from "#system/yaml-edit.ts";
import { foldKey, readYaml } from "#system/yaml-read.ts";
import { parseConfig } from "./config-file.ts";
import { asTyped, type KeyStep, resolveKey } from "./config-keys.ts";
import type { Config } from "./config-schema.ts";
import { isRecord } from "./config-values.ts";
import { withLedgerLock } from "./ledger-lock.ts";
import { CONFIG_FILE } from "./ledger-paths.ts";
import { type Project, requireBaseCheckout } from "./project.ts";
import { authorize } from "./rights.ts";

function member(holder: unknown, name: string): unknown {
  return Object.hasOwn(holder ?? {}, name) ? (holder as Record<string, unknown>)[name] : undefined;
}

/** The value in force for a dotted key, or for all, as one would type it. Null for a setting that has none. */
export function configValue(config: Config, key?: string): unknown {
  if (key === undefined) return asTyped(config);
  const { steps, schema } = resolveKey(key);
  let value: unknown = config;
  for (const { name, folds } of steps) {
    if (value !== undefined && !folds && member(value, name) === undefined) {
      refuse("unknown-key", `There is no setting ${key}.`, "See them all: team config get");
    }
    value = member(value, name);
  }
  return asTyped(value ?? null, schema);
}

/** Spares whole numbers and flags the quotes that they would get as text. */
function unquoted(value: unknown): unknown {
  const plain = (_key: string, item: unknown): unknown =>
    typeof item === "string" && /^(0|[1-9]\d{0,8}|true|false)$/.test(item) ? JSON.parse(item) : item;
  return JSON.parse(JSON.stringify(value), plain);
}

/** A list or a map is typed as YAML; anything else is the text itself, so that a command needs no second quoting. */
function typedValue(typed: string): unknown {
  if (!/^(\[.*\]|\{.*\})$/s.test(typed)) return unquoted(typed);
  try {
    return unquoted(readYaml(`value: ${typed.replaceAll("\n", "\n ")}`).value.value);
  } catch {
    const fix = `Write it as '["one", "two"]' or '{ key: value }'.`;
    return refuse("invalid-yaml", `${typed} is not a YAML list or map.`, fix);
  }
}

/** What a short form such as `dev: claude` or `agents: [a, b]` stands for, less what the defaults give anyway. */
function longForm(written: unknown, inForce: unknown, { folds }: KeyStep): unknown {
  if (!isRecord(inForce)) return [written ?? []].flat();
  if (!folds) return Object.fromEntries(Object.keys(inForce).map((name) => [name, {}]));
  const shorthand = Object.keys(inForce)[0] ?? "";
  return typeof written === "string" ? { [shorthand]: written } : {};
}

/** The config's text with one setting changed. A short form on the way to it is spelled out, so that it is not lost. */
function edited(text: string, config: Config, steps: KeyStep[], value: unknown): string {
  let result = text;
  let inForce: unknown = config;
  const path: string[] = [];
  for (const step of steps) {
    const written = path.reduce(member, readYaml(result).value);
    const isList = !step.folds && Array.isArray(inForce);
    if (isList && Number(step.name) >= (inForce as unknown[]).length + (value === undefined ? 0 : 1)) {
      refuse("unknown-key", `${path.join(".")} has no item ${step.name}.`, `Items count from 0. See: team config get`);
    }
    if (isList ? !Array.isArray(written) : !isRecord(written) && isRecord(inForce)) {
      const long = longForm(written, inForce, step);
      if (Object.keys(long as object).length > 0 || isList) result = editYaml(result, path, unquoted(long));
    }
    const spellings = step.folds && isRecord(written) ? Object.keys(written) : [];
    path.push(spellings.find((key) => foldKey(key) === foldKey(step.name)) ?? step.name);
    inForce = member(inForce, step.name);
  }
  return editYaml(result, path, value);
}

/** A key that is no setting can still be removed, which is how a typo is mended. */
function stepsOf(text: string, key: string, removing: boolean): KeyStep[] {
  const names = key.split(".");
  const written = removing && names.reduce(member, readYaml(text).value) !== undefined;
  try {
    return resolveKey(key).steps;
  } catch (error) {
    if (!written) throw error;
    return names.map((name) => ({ name, folds: false }));
  }
}

/** Where the file was sound, a fault lies in what was typed, and is on no line of it. */
function parseEdited(text: string, old: string): Config {
  try {
    return parseConfig(text);
  } catch (error) {
    inFile(CONFIG_FILE, () => parseConfig(old));
    throw new Refusal(problemsOf(error).map(({ code, message, fix }) => ({ code, message, fix })));
  }
}

/** Changes one setting, or removes it when there is no value, and only if the whole config is valid afterwards. */
export async function setConfigValue(project: Project, key: string, typed: string | undefined): Promise<Config> {
  authorize(project, key === "publicUrl" ? "manageHub" : "configure");
  // Naming another base is how a project whose branch was renamed gets going again.
  if (key !== "base" || project.ledgerRoot !== project.root) await requireBaseCheckout(project);
  // A mistyped key is no fault of the file.
  if (typed !== undefined) resolveKey(key);
  const file = join(project.root, CONFIG_FILE);
  const value = typed === undefined ? typed : typedValue(typed);
  return withLedgerLock(project, () => {
    const old = inFile(CONFIG_FILE, () => readUserFile(file, "config"));
    const text = inFile(CONFIG_FILE, () => edited(old, project.config, stepsOf(old, key, value === undefined), value));
    const config = parseEdited(text, old);
    writeAtomic(file, text);
    return config;
  });
}
