import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { parseConfig } from "#core/project/config-file.ts";
import { DOCS_FOLDER } from "#core/project/ledger-paths.ts";
import { isSeatName } from "#core/project/seats.ts";
import { isInside } from "#system/files.ts";
import { errorMessage, refuse } from "#system/problems.ts";
import { editYaml } from "#system/yaml-edit.ts";
import { OLD_CONFIG, readOldFile, type Unmapped } from "./old-project.ts";
import { readShellSettings, type ShellSettings } from "./shell-settings.ts";

/** The old settings, by their names less `TEAM_`. It remembers which were asked for, so that the rest can be listed. */
export class OldConfig {
  readonly #root: string;
  readonly #settings: ShellSettings;
  readonly #used = new Set<string>();
  readonly #remarks: Unmapped[] = [];

  constructor(root: string) {
    this.#root = root;
    const script = existsSync(join(root, OLD_CONFIG)) ? readOldFile(root, OLD_CONFIG) : "";
    this.#settings = readShellSettings(script, OLD_CONFIG);
  }

  /** A setting that bash will run, so that it may name variables of the environment. */
  command(key: string): string | undefined {
    this.#used.add(`TEAM_${key}`);
    return this.#settings.variables.get(`TEAM_${key}`)?.value?.trim() || undefined;
  }

  text(key: string): string | undefined {
    const value = this.command(key);
    if (!value?.includes("$")) return value;
    this.remark(key, "depends on the environment, so it was left out.");
    return undefined;
  }

  words(key: string): string[] {
    return this.text(key)?.match(/[^\s,]+/g) ?? [];
  }

  /** Of a setting such as `routine=vendor/light analysis=vendor/strong`. */
  pairs(key: string): [string, string][] {
    return this.words(key).flatMap((word): [string, string][] => {
      const [, name, value] = /^([^=]+)=(.+)$/.exec(word) ?? [];
      if (!name || !value) this.remark(key, `holds ${word}, which is not NAME=VALUE.`);
      return name && value ? [[name, value]] : [];
    });
  }

  /** Relative to the checkout. */
  folder(key: string, usual: string): string {
    return relative(this.#root, resolve(this.#root, this.text(key) ?? usual));
  }

  /** Where the old ledger is. A guess here would import nothing and call that a success. */
  docsFolder(): string {
    const folder = this.folder("DOCS_DIR", DOCS_FOLDER);
    const { value } = this.#settings.variables.get("TEAM_DOCS_DIR") ?? { value: "" };
    const unclear = value === undefined || value.includes("$");
    if (isInside(this.#root, resolve(this.#root, folder)) && (!unclear || existsSync(join(this.#root, folder)))) {
      return folder || ".";
    }
    return refuse(
      "invalid-config",
      `TEAM_DOCS_DIR in ${OLD_CONFIG} does not name a folder of this repository.`,
      "Write it there as a plain path from the repository's root, then run: team import",
    );
  }

  remark(key: string, message: string): void {
    const line = this.#settings.variables.get(`TEAM_${key}`)?.line;
    this.#remarks.push({ file: OLD_CONFIG, line, message: `TEAM_${key} ${message}` });
  }

  /** Names and lines only: a value may be a secret, and this list is committed. */
  unmapped(): Unmapped[] {
    const { variables, code } = this.#settings;
    const all = [...variables].filter(([, { value }]) => value !== "");
    const unused = all.filter(([name]) => !this.#used.has(name)).map(([name]) => name);
    const computed = all.filter(([name, { value }]) => this.#used.has(name) && value === undefined);
    const file = OLD_CONFIG;
    return [
      ...this.#remarks,
      ...computed.map(([name, { line }]) => ({ file, line, message: `${name} is computed, so it was left out.` })),
      ...code.map((line) => ({ file, line, message: "This shell code was not run, so what it sets was left out." })),
      ...(unused.length > 0 ? [{ file, message: `These settings have no counterpart: ${unused.join(", ")}.` }] : []),
    ];
  }
}

export function oldSeats(old: OldConfig): string[] {
  const names = old.words("AGENTS");
  for (const name of names) if (!isSeatName(name)) old.remark("AGENTS", `holds ${name}, which cannot name a seat now.`);
  return names.filter(isSeatName);
}

/** Adds the settings that init does not ask about. One whose value the schema refuses is listed instead. */
export function withOldSettings(configText: string, old: OldConfig): string {
  let text = configText;
  const { agents, gates } = parseConfig(text);
  const set = (key: string, path: string[], value: unknown): void => {
    if (value === undefined) return;
    try {
      const edited = editYaml(text, path, value);
      parseConfig(edited);
      text = edited;
    } catch (error) {
      old.remark(key, `was left out: ${errorMessage(error)}`);
    }
  };
  const number = (typed: string | undefined): unknown => (/^\d+$/.test(typed ?? "") ? Number(typed) : typed);

  set("REMOTE", ["remote"], old.text("REMOTE"));
  set("MIN_AVAIL_MB", ["limits", "memory"], number(old.text("MIN_AVAIL_MB")));
  const seconds = old.text("REVIEW_TIMEOUT");
  const timed = gates.map(({ run }) => ({ run, timeout: `${seconds}s` }));
  set("REVIEW_TIMEOUT", ["gates"], seconds && seconds !== "1800" ? timed : undefined);
  for (const [model, most] of old.pairs("MODEL_LIMITS")) {
    if (model.includes("*"))
      old.remark("MODEL_LIMITS", `holds the pattern ${model}. Name each model in limits.models.`);
    else set("MODEL_LIMITS", ["limits", "models", model], number(most));
  }
  const seatModels = new Map(old.pairs("AGENT_MODELS"));
  const usualModel = old.text("DEFAULT_MODEL");
  for (const [seat] of seatModels) if (!agents[seat]) old.remark("AGENT_MODELS", `names ${seat}, which is not a seat.`);
  for (const seat of Object.keys(agents)) {
    set("AGENT_MODELS", ["agents", seat, "model"], seatModels.get(seat) ?? usualModel);
  }
  return text;
}
