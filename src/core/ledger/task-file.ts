import { isScalar } from "yaml";
import { joinFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import { inFile, type Problem, refuseAny } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { splitList } from "#system/text.ts";
import { editYaml } from "#system/yaml-edit.ts";
import { findPair, foldKey, lineAt, lineOf, readYaml, type YamlSource } from "#system/yaml-read.ts";
import { PRIORITIES, STATUSES, type TaskFields, type TaskPatch, type WrittenFields } from "./task.ts";
import { ID_RULE, isTaskId } from "./task-id.ts";

// Fields are checked here without zod, whose start-up alone would double the time of `task` and `set`.

type Checked<T> = { value: T } | { message: string; fix: string };
type Reader<T> = (value: unknown, key: string) => Checked<T>;

const text: Reader<string> = (value, key) =>
  typeof value === "string"
    ? { value: value.replace(/\s+/g, " ").trim() }
    : { message: "must be one line of text", fix: `Put it in quotes: ${key}: "…"` };

const id: Reader<string> = (value) =>
  typeof value === "string" && isTaskId(value) ? { value } : { message: "is not a valid id", fix: ID_RULE };

const list: Reader<string[]> = (value, key) => {
  const items = typeof value === "string" ? splitList(value) : [value].flat().filter((item) => item !== null);
  if (items.every((item) => typeof item === "string")) return { value: [...new Set(items)] };
  return { message: "must be a list of words", fix: `Write it as ${key}: [one, two], with quotes around odd items.` };
};

const ids: Reader<string[]> = (value, key) => {
  const items = list(value, key);
  if (!("value" in items)) return items;
  return { value: items.value.flatMap((item) => item.split(/[\s,;]+/)).filter(Boolean) };
};

function choice<T extends string>(choices: readonly T[]): Reader<T> {
  return (value) => {
    const chosen = choices.find((candidate) => candidate === foldKey(String(value)));
    const fix = `${didYouMean(String(value), choices)}Use one of: ${choices.join(", ")}.`;
    return chosen ? { value: chosen } : { message: `cannot be ${JSON.stringify(value)}`, fix };
  };
}

const flag: Reader<boolean> = (value, key) => {
  const word = choice(["true", "yes", "on", "false", "no", "off"])(value, key);
  return "value" in word ? { value: ["true", "yes", "on"].includes(word.value) } : word;
};

/** Each field's reader, then the keys that it goes by; the first is the one we write. */
const FIELDS: { [Key in keyof TaskFields]-?: [Reader<NonNullable<TaskFields[Key]>>, string, ...string[]] } = {
  id: [id, "id"],
  title: [text, "title"],
  status: [choice(STATUSES), "status"],
  priority: [choice(PRIORITIES), "priority"],
  agent: [text, "agent"],
  deps: [ids, "deps", "dep", "depends", "depends-on", "dependencies"],
  labels: [list, "labels", "label"],
  category: [text, "category"],
  scope: [list, "scope"],
  mayChange: [list, "may-change"],
  branch: [text, "branch"],
  strong: [flag, "strong"],
  commitTitle: [text, "commit-title"],
  playbook: [text, "playbook"],
  reason: [text, "reason"],
  finished: [text, "finished"],
  doneBy: [choice(["close", "import"]), "done-by"],
  remote: [text, "remote"],
  landings: [list, "landings"],
};

const PROSE_FIELDS: string[] = ["title", "commitTitle", "reason"];

function keysPresent(source: YamlSource, field: keyof TaskFields): string[] {
  const [, ...names] = FIELDS[field];
  return Object.keys(source.value).filter((key) => names.some((name) => foldKey(name) === foldKey(key)));
}

/**
 * The whole of a line such as `title: Fix bug #12` or `title: &c. later`, which YAML would cut short.
 * A comment after prose is one that stands clear of it: two spaces, `#`, a space.
 */
function uncutProse(source: YamlSource, key: string): string | undefined {
  const pair = findPair(source.document.contents, key);
  if (!isScalar(pair?.value) || pair.value.type !== "PLAIN" || !pair.key.range) return undefined;
  if (source.text.slice(pair.key.range[1], pair.value.range?.[1]).includes("\n")) {
    return pair.value.comment ? `${pair.value.value} #${pair.value.comment}` : undefined;
  }
  const line = /^\s*:(.*)/.exec(source.text.slice(pair.key.range[1]))?.[1] ?? "";
  const prose = line.replace(/(?<!\s)(\s{2,}|\t)#(\s.*)?$/, "").trim();
  return prose === (pair.value.value ?? "") ? undefined : prose;
}

function readFields(source: YamlSource, required: boolean): Partial<TaskFields> {
  const fields: Record<string, unknown> = {};
  const problems: Problem[] = [];
  const complain = (key: string, message: string, fix: string): void => {
    problems.push({ code: "invalid-task", message: `${key} ${message}.`, fix, line: lineOf(source, [key]) });
  };
  for (const field of Object.keys(FIELDS) as (keyof TaskFields)[]) {
    const [key = field, twin] = keysPresent(source, field);
    const value = (PROSE_FIELDS.includes(field) ? uncutProse(source, key) : undefined) ?? source.value[key];
    if (twin) complain(twin, `repeats ${key}`, "Keep one of the two lines.");
    if (value === undefined || value === null || value === "") {
      if (required && (field === "id" || field === "title")) complain(key, "is missing", `Add the line ${key}: …`);
      continue;
    }
    const checked = FIELDS[field][0](value, key);
    if ("value" in checked) fields[field] = checked.value;
    else complain(key, checked.message, checked.fix);
  }
  refuseAny(problems);
  return fields;
}

function parse(text: string, file: string, required: boolean): Partial<TaskFields> {
  const { opening, yaml } = inFile(file, () => splitFrontMatter(text));
  return inFile(file, () => readFields(readYaml(yaml), required), lineAt(opening, opening.length) - 1);
}

export function parseTask(text: string, file: string): WrittenFields {
  return parse(text, file, true) as WrittenFields;
}

/** For a brief that is not in the ledger yet, and may lack an id or a title. */
export function parseDraft(text: string, file: string): Partial<TaskFields> {
  return parse(text, file, false);
}

/** Changes the bytes of the patched fields and no others. */
export function patchTask(text: string, patch: TaskPatch & { id?: string }): string {
  const parts = splitFrontMatter(text);
  let { yaml } = parts;
  for (const field of Object.keys(FIELDS) as (keyof TaskFields)[]) {
    const value = patch[field];
    if (value === undefined) continue;
    const source = readYaml(yaml);
    const [key = FIELDS[field][1]] = keysPresent(source, field);
    const wasCut = PROSE_FIELDS.includes(field) && uncutProse(source, key) !== undefined;
    yaml = editYaml(yaml, [key], value ?? undefined, wasCut);
  }
  return joinFrontMatter({ ...parts, yaml });
}
