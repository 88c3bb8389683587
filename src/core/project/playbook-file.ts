import { join } from "node:path";
import type { z } from "zod";
import { listFolder, readUserFile } from "#system/files.ts";
import { checkNotDisguised, hasFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import { inFile, problemsOf, refuse, refuseAny } from "#system/problems.ts";
import { packagePath } from "#system/self.ts";
import { didYouMean } from "#system/suggest.ts";
import { lineAt, readYaml } from "#system/yaml-read.ts";
import { parseSettings } from "./config-file.ts";
import { gateSchema, harnessSchema } from "./config-schema.ts";
import { duration, flag, listOf, oneOf, section, text } from "./config-values.ts";
import { PLAYBOOKS_FOLDER } from "./ledger-paths.ts";
import { PLACEHOLDERS, placeholdersIn } from "./playbook-template.ts";
import type { PlaybookEntry } from "./playbooks.ts";

const settingsSchema = section({
  description: text.optional(),
  harness: harnessSchema.optional(),
  model: text.optional(),
  /** Run after the project's own. */
  gates: listOf(gateSchema).default([]),
  strong: flag.default(false),
  teardown: section({ run: text, timeout: duration.default(60_000) }, "run").optional(),
  delivers: oneOf(["code", "report"]).default("code"),
});

export type PlaybookSettings = z.output<typeof settingsSchema> & { template: string };

function checkPlaceholders(template: string, linesBefore: number): void {
  const unknown = placeholdersIn(template).filter(({ name }) => !PLACEHOLDERS.some((known) => known === name));
  refuseAny(
    unknown.map(({ name, at }) => ({
      code: "invalid-playbook",
      message: `{{${name}}} is not a placeholder.`,
      fix: `${didYouMean(name, PLACEHOLDERS)}They are: ${PLACEHOLDERS.join(", ")}. For the text itself, write \\{{${name}}}`,
      line: linesBefore + lineAt(template, at),
    })),
  );
}

function parsePlaybook(file: string, shown: string): PlaybookSettings {
  const whole = inFile(shown, () => readUserFile(file, "config")).replace(/^\ufeff|\r(?=\n)/g, "");
  const { opening, yaml, body } = inFile(shown, () => {
    if (hasFrontMatter(whole)) return splitFrontMatter(whole);
    checkNotDisguised(whole);
    // Taking these for prose would silently drop the gates that they ask for.
    if (/^(harness|model|gates|strong|teardown|delivers)\s*:/im.test(whole)) {
      refuse(
        "no-front-matter",
        "The settings are not in front matter.",
        "Start the file with them, between --- lines.",
      );
    }
    return { opening: "", yaml: "", body: whole };
  });
  const settings = inFile(shown, () => parseSettings(settingsSchema, readYaml(yaml)), lineAt(opening, Infinity) - 1);
  inFile(shown, () => checkPlaceholders(body, lineAt(whole, whole.length - body.length) - 1));
  return { ...settings, template: body.trim() };
}

function readEntry(folder: string, fileName: string, file: string | null): PlaybookEntry {
  const name = fileName.slice(0, -".md".length).toLowerCase();
  try {
    return { name, file, ...parsePlaybook(join(folder, fileName), file ?? fileName) };
  } catch (error) {
    return { name, file, problems: problemsOf(error) };
  }
}

/** One that cannot be read holds up only the tasks that follow it. */
export function readPlaybooks(ledgerRoot: string, fileNames: string[]): PlaybookEntry[] {
  const folder = join(ledgerRoot, PLAYBOOKS_FOLDER);
  const own = fileNames.map((name) => readEntry(folder, name, `${PLAYBOOKS_FOLDER}/${name}`));
  const templates = packagePath("templates", "playbooks");
  const shipped = listFolder(templates).map((name) => readEntry(templates, name, null));
  return [...own, ...shipped.filter(({ name }) => !own.some((entry) => entry.name === name))];
}
