import { posix } from "node:path";
import { readObjects } from "#system/git-objects.ts";
import { packageScripts } from "./manifests.ts";

/** What some commands run, directly or through each other. */
export interface Called {
  files: Set<string>;
  /** Names in a package.json's `scripts`. */
  scripts: Set<string>;
}

const INTERPRETER = /^(\.|source|(ba|z|da)?sh|node|tsx|ts-node|bun|deno|python[\d.]*|pytest|ruby|perl|bats)$/;
const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all|concurrently)$/;
const WRAPPER =
  /^(\w+=.*|!|if|then|else|do|while|exec|env|time|timeout|\d+[smh]?|npx|uv|poetry|run|xvfb-run|cross-env)$/;
const RECIPE_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
};
const HOLDS_COMMANDS = /(^|\/)([^./]+|.*\.(sh|bash|mk)|Taskfile\..*)$/;

/** A rough reading is enough: a word taken for a script by mistake names no file, or costs one more run of the gates. */
function namesIn(commands: string): { files: string[]; scripts: string[] } {
  const files: string[] = [];
  const scripts: string[] = [];
  let folder = ".";
  for (const part of commands.split(/[\n;&|()`]+/)) {
    const words = part
      .replace(/["']/g, "")
      .replace(/^\s*[@-]+/, "")
      .split(/\s+/)
      .filter(Boolean);
    const start = words.findIndex((word) => !WRAPPER.test(word));
    const [program = "", ...args] = start < 0 ? [] : words.slice(start);
    const operands = args.filter((word) => !word.startsWith("-"));
    const named = [
      ...(program.includes("/") ? [program] : []),
      ...(INTERPRETER.test(program) ? operands : []),
      ...(Object.hasOwn(RECIPE_FILES, program)
        ? [...(RECIPE_FILES[program] ?? []), ...operands.filter((word) => word.includes("."))]
        : []),
    ];
    if (program === "cd") folder = operands[0] ?? ".";
    files.push(...named.flatMap((name) => [posix.normalize(name), posix.join(folder, name)]));
    if (PACKAGE_RUNNER.test(program) || args.includes("--run")) {
      scripts.push(
        ...operands
          .map((name) => (name === "t" ? "test" : name))
          .flatMap((name) => [name, `pre${name}`, `post${name}`]),
      );
    }
  }
  return { files: files.filter((file) => !/^(\.\.?(\/|$)|\/)/.test(file)), scripts };
}

/** Follows commands through package scripts, makefiles and shell scripts as `tree` has them. */
export async function calledBy(root: string, tree: string, commands: string[]): Promise<Called> {
  const called: Called = { files: new Set(), scripts: new Set() };
  let definitions: Record<string, string> | undefined;
  for (let texts = commands; texts.length > 0; ) {
    const found = namesIn(texts.join("\n"));
    const files = [...new Set(found.files)].filter((file) => !called.files.has(file));
    const scripts = [...new Set(found.scripts)].filter((name) => !called.scripts.has(name));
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
    texts = [
      ...Object.entries(definitions ?? {}).flatMap(([name, body]) => (scripts.includes(name) ? body : [])),
      ...sources.flatMap((source) => (source && !source.content.includes(0) ? source.content.toString() : [])),
    ];
  }
  return called;
}
