import { basename } from "node:path";

// Files of which only a part is protected, so that adding a dependency or editing code beside its tests is free.

export interface PartlyProtected {
  /** The protected part, in a form where only a change of meaning shows. */
  part(text: string): string;
  /** The new text with the old text's protected part. */
  restore(before: string, after: string): string;
}

type Json = Record<string, unknown>;

function parseJson(text: string | undefined): Json {
  try {
    return { ...JSON.parse(text?.replace(/^\ufeff/, "") ?? "") };
  } catch {
    return {};
  }
}

export function packageScripts(manifest: string | undefined): Record<string, string> {
  const scripts = Object.entries(parseJson(manifest).scripts ?? {});
  return Object.fromEntries(scripts.filter(([, body]) => typeof body === "string"));
}

const ALWAYS_RUN = /^(pre|post)?(test(:.*)?|install|prepare)$/;
const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig"];

function packageJson(calledScripts: Set<string>): PartlyProtected {
  const scriptsOf = (text: string, guarded: boolean): [string, string][] =>
    Object.entries(packageScripts(text)).filter(
      ([name]) => (ALWAYS_RUN.test(name) || calledScripts.has(name)) === guarded,
    );
  const runnersOf = (text: string): [string, unknown][] => RUNNER_KEYS.map((key) => [key, parseJson(text)[key]]);
  return {
    part: (text) =>
      [
        ...scriptsOf(text, true)
          .sort()
          .flatMap(([name, body]) => [`# ${name}`, body]),
        ...runnersOf(text).flatMap(([key, value]) => (value === undefined ? [] : `# ${key} ${JSON.stringify(value)}`)),
      ].join("\n"),
    restore: (before, after) => {
      const scripts = Object.fromEntries([...scriptsOf(after, false), ...scriptsOf(before, true)]);
      const indent = /^[ \t]+/m.exec(after)?.[0];
      return `${JSON.stringify({ ...parseJson(after), scripts, ...Object.fromEntries(runnersOf(before)) }, null, indent)}\n`;
    },
  };
}

/** For TOML and INI: whole sections by their header, and single lines of the others. */
function sections(header: RegExp, line = /$^/): PartlyProtected {
  const split = (text: string, guarded: boolean): string[] =>
    text.split(/^(?=\[)/m).filter((section) => header.test(section) === guarded);
  const linesOf = (text: string): string[] => split(text, false).join("").split("\n");
  return {
    part: (text) =>
      [...split(text, true), ...linesOf(text).filter((entry) => line.test(entry))]
        .map((entry) => entry.trim())
        .join("\n"),
    restore: (before, after) => {
      const kept = linesOf(after).filter((entry) => !line.test(entry) || before.includes(entry));
      return [kept.join("\n"), ...split(before, true)].join("\n");
    },
  };
}

/** rustfmt closes a top-level module with a brace at the start of a line. */
const RUST_TEST_MODULE = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*mod \w+ *(?:;|\{(?:.*\}$|[\s\S]*?^\}))/gm;

const rustSource: PartlyProtected = {
  part: (text) => text.match(RUST_TEST_MODULE)?.join("\n") ?? "",
  restore: (before, after) => `${after.replace(RUST_TEST_MODULE, "").trimEnd()}\n\n${rustSource.part(before)}\n`,
};

const pythonSettings = sections(/^\[(tool[.:])?(pytest|coverage|tox|mypy|ruff|flake8|poe|hatch\.envs)\b/);
const cargoManifest = sections(/^\[\[test\]\]/, /^\s*(autotests|test|doctest|harness|default-members)\s*=/);

export function partlyProtected(path: string, calledScripts: Set<string>): PartlyProtected | undefined {
  const name = basename(path);
  if (name === "package.json") return packageJson(calledScripts);
  if (name === "pyproject.toml" || name === "setup.cfg") return pythonSettings;
  if (name === "Cargo.toml") return cargoManifest;
  return name.endsWith(".rs") ? rustSource : undefined;
}
