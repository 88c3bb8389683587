import { posix } from "node:path";
import { readObjects } from "#system/git-objects.ts";
import { packageScripts } from "./manifests.ts";

/** What some commands run, directly or through each other. */
export interface Called {
  files: Set<string>;
  /** Names in a package.json's `scripts`. */
  scripts: Set<string>;
}

export const NAMED_AS_CHECK = /test|check|verif|accept|spec|lint|gate|smoke|valid|(^|[/.])ci\b/i;

const NAMED_AS_TOOL = /(^|\/)(scripts?|tools|hack)\/|makefile$|\.mk$/i;
const NAMED_AS_PRODUCT = /^(src|lib|app|bin|cmd|dist)\/|^(index|main|cli|app|server)\./;
const INTERPRETER = /^(\.|source|(ba|z|da)?sh|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl)$/;
const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all|concurrently)$/;
const WRAPPER =
  /^(\w+=.*|!|if|then|else|do|while|exec|env|time|timeout|\d+[smh]?|npx|bundle|uv|poetry|run|xvfb-run|cross-env)$/;
const RECIPE_FILES = new Map([
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["rake", ["Rakefile"]],
  ["just", ["justfile", "Justfile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml"]],
]);
const HOLDS_COMMANDS = /(^|\/)([^./]+|.*\.(sh|bash|mk)|Taskfile\..*)$/;

/** The files that one command executes, as opposed to those that it only reads. */
function executedBy(program: string, args: string[]): string[] {
  const operands = args.filter((word) => !word.startsWith("-"));
  const recipes = RECIPE_FILES.get(program);
  if (recipes) return [...recipes, ...operands.filter((word) => word.endsWith(".mk"))];
  if (/^(pytest|bats)$/.test(program) || args.includes("--test") || args.includes("pytest")) return operands;
  if (!INTERPRETER.test(program)) return program.includes("/") ? [program] : [];
  if (args.some((word) => /^(--check|-[cnm])$/.test(word))) return [];
  const preloaded = args.filter((word) => /^(-r|--require|--import|--loader)$/.test(word)).length;
  return operands.filter((word) => word !== "run").slice(0, 1 + preloaded);
}

/** A rough reading is enough: a word taken for a script by mistake names no file, or costs one more run of the gates. */
function namesIn(commands: string[]): { files: string[]; scripts: string[] } {
  const files: string[] = [];
  const scripts: string[] = [];
  let folder = ".";
  const parts = commands.flatMap((text) => text.replace(/\b(ba)?sh -\w*c\b|["']/g, "").split(/[\n;&|()`]+/));
  for (const part of parts) {
    const words = part
      .replace(/^\s*[@-]+/, "")
      .split(/\s+/)
      .filter(Boolean);
    const start = words.findIndex((word) => !WRAPPER.test(word));
    const [program = "", ...args] = start < 0 ? [] : words.slice(start);
    if (program === "cd") folder = args[0] ?? ".";
    files.push(...executedBy(program, args).flatMap((name) => [posix.normalize(name), posix.join(folder, name)]));
    if (PACKAGE_RUNNER.test(program) || args.includes("--run")) {
      scripts.push(
        ...args.map((name) => (name === "t" ? "test" : name)).flatMap((name) => [name, `pre${name}`, `post${name}`]),
      );
    }
  }
  return { files: files.filter((file) => !/^(\.\.?(\/|$)|\/)/.test(file)), scripts };
}

/**
 * Follows commands through package scripts, makefiles and shell scripts as `tree` has them. A check runs the product
 * too, which has to stay free to change: so what a script runs counts only if it is named as a check or a tool.
 */
export async function calledBy(root: string, tree: string, commands: string[]): Promise<Called> {
  const called: Called = { files: new Set(), scripts: new Set() };
  let definitions: Record<string, string> | undefined;
  for (let [direct, nested] = [commands, [] as string[]]; direct.length + nested.length > 0; ) {
    const [near, far] = [namesIn(direct), namesIn(nested)];
    const checks = [
      ...near.files.filter((file) => NAMED_AS_CHECK.test(file) || !NAMED_AS_PRODUCT.test(file)),
      ...far.files.filter((file) => NAMED_AS_CHECK.test(file) || NAMED_AS_TOOL.test(file)),
    ];
    const files = [...new Set(checks)].filter((file) => !called.files.has(file));
    const scripts = [...near.scripts, ...far.scripts].filter((name) => !called.scripts.has(name));
    for (const file of files) called.files.add(file);
    for (const name of scripts) called.scripts.add(name);
    if (scripts.length > 0 && !definitions) {
      const [manifest] = await readObjects(root, [`${tree}:package.json`]);
      definitions = packageScripts(manifest?.content.toString());
    }
    const sources = await readObjects(
      root,
      files.flatMap((file) => (HOLDS_COMMANDS.test(file) ? `${tree}:${file}` : [])),
    );
    direct = Object.entries(definitions ?? {}).flatMap(([name, body]) => (scripts.includes(name) ? body : []));
    nested = sources.flatMap((source) => (source && !source.content.includes(0) ? source.content.toString() : []));
  }
  return called;
}
