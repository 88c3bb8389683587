import { basename } from "node:path";

// Files of which only a part is protected, so that adding a dependency or editing code beside its tests is free.

export interface PartlyProtected {
  /** The protected part, in a form where only a change of meaning shows. */
  part(text: string): string;
  /** The new text with the old text's protected part. */
  restore(before: string, after: string): string;
  /** Whether a package was taken out of the workspace, and so out of the gates' sight. Adding one is free. */
  narrows?(before: string, after: string): boolean;
}

/** For lists of folders and globs, where `!` excludes. */
function losesMember(before: string[], after: string[]): boolean {
  return (
    before.some((entry) => !entry.startsWith("!") && !after.includes(entry)) ||
    after.some((entry) => entry.startsWith("!") && !before.includes(entry))
  );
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

const TEST_SCRIPT = /^(pre|post)?test(:.*)?$/;
const INSTALL_SCRIPT = /^(pre|post)?(install|prepare)$/;
const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig"];

function workspacesOf(manifest: string): string[] {
  const { workspaces = [] } = parseJson(manifest);
  return [(workspaces as Json | null)?.packages ?? workspaces].flat().map(String);
}

function packageJson(calledScripts: Set<string>): PartlyProtected {
  const isCheck = (name: string): boolean => TEST_SCRIPT.test(name) || calledScripts.has(name);
  const scriptsOf = (text: string, guarded: boolean): [string, string][] =>
    Object.entries(packageScripts(text)).filter(([name]) => (isCheck(name) || INSTALL_SCRIPT.test(name)) === guarded);
  const runnersOf = (text: string): [string, unknown][] => RUNNER_KEYS.map((key) => [key, parseJson(text)[key]]);
  const narrows = (before: string, after: string): boolean => losesMember(workspacesOf(before), workspacesOf(after));
  return {
    narrows,
    part: (text) =>
      [
        ...scriptsOf(text, true)
          .sort()
          // An install script checks nothing, so it is a comment to the counts: `husky || true` is no way out of a check.
          .flatMap(([name, body]) => (isCheck(name) ? [`# ${name}`, body] : `# ${name} ${JSON.stringify(body)}`)),
        ...runnersOf(text).flatMap(([key, value]) => (value === undefined ? [] : `# ${key} ${JSON.stringify(value)}`)),
      ].join("\n"),
    restore: (before, after) => {
      const scripts = Object.fromEntries([...scriptsOf(after, false), ...scriptsOf(before, true)]);
      const indent = /^[ \t]+/m.exec(after)?.[0];
      const { workspaces } = parseJson(narrows(before, after) ? before : after);
      return `${JSON.stringify({ ...parseJson(after), workspaces, scripts, ...Object.fromEntries(runnersOf(before)) }, null, indent)}\n`;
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
const cargoTests = sections(/^\[\[test\]\]/, /^\s*(autotests|test|doctest|harness|default-members)\s*=/);

const CARGO_WORKSPACE = /^\[workspace\].*(?:\r?\n(?!\[).*)*/m;

function cratesOf(manifest: string): string[] {
  const section = CARGO_WORKSPACE.exec(manifest)?.[0].replace(/#.*/g, "") ?? "";
  return [...section.matchAll(/^\s*(members|exclude)\s*=\s*\[([^\]]*)/gm)].flatMap(([, key, list = ""]) =>
    (list.match(/[^\s"',]+/g) ?? []).map((folder) => (key === "exclude" ? `!${folder}` : folder)),
  );
}

function losesCrate(before: string, after: string): boolean {
  return losesMember(cratesOf(before), cratesOf(after));
}

const cargoManifest: PartlyProtected = {
  part: cargoTests.part,
  narrows: losesCrate,
  restore: (before, after) => {
    const restored = cargoTests.restore(before, after);
    if (!losesCrate(before, after)) return restored;
    return `${restored.replace(CARGO_WORKSPACE, "")}\n${CARGO_WORKSPACE.exec(before)?.[0] ?? ""}\n`;
  },
};

export function partlyProtected(path: string, calledScripts: Set<string>): PartlyProtected | undefined {
  const name = basename(path);
  if (name === "package.json") return packageJson(calledScripts);
  if (name === "pyproject.toml" || name === "setup.cfg") return pythonSettings;
  if (name === "Cargo.toml") return cargoManifest;
  return name.endsWith(".rs") ? rustSource : undefined;
}
