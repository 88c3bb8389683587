import type { Folder, Toolchain } from "./toolchain.ts";

interface Manifest {
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
}

const LOCKFILES: Record<string, string[]> = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};

const SETTINGS: Record<string, string[]> = {
  pnpm: ["pnpm-workspace.yaml", ".pnpmfile.*"],
  yarn: [".yarnrc*", ".yarn/plugins/**", ".yarn/releases/**"],
  bun: ["bunfig.toml"],
};

/** Cheapest first. Each entry lists the names that one check goes by. */
const GATE_SCRIPTS = [
  ["format:check", "check:format", "fmt:check"],
  ["lint"],
  ["typecheck", "type-check", "check:types"],
  ["build"],
  ["test"],
];

/** A script that is npm's placeholder, rewrites files or never ends cannot judge anything. */
const NO_GATE = /no test specified|\s--(fix|write|watch(All)?)(\s|$)/;

const BUN_TEST = /[._](test|spec)\.[cm]?[jt]sx?$/;

const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const BUILDS_NOTHING =
  /^(npx )?(husky( install)?|patch-package|simple-git-hooks|lefthook install|only-allow \w+|true)$/;

function manifestOf(folder: Folder, file: string): Manifest | undefined {
  try {
    return JSON.parse(folder.read(file)) ?? undefined;
  } catch {
    return undefined;
  }
}

function scriptOf(manifest: Manifest | undefined, name: string): string {
  const script = manifest?.scripts?.[name];
  return typeof script === "string" ? script.trim() : "";
}

/** Whether an install reads anything but manifests: a script of the project's own, an addon or a local package. */
function installBuilds(folder: Folder): boolean {
  return folder.files.some((file) => {
    if (/(^|\/)(fixtures?|__fixtures__)\//.test(file)) return false;
    if (/(^|\/)binding\.gyp$/.test(file)) return true;
    if (/^(\.npmrc|pnpm-workspace\.yaml)$/.test(file)) return /inject-?workspace/i.test(folder.read(file));
    if (!/(^|\/)package\.json$/.test(file)) return false;
    const manifest = manifestOf(folder, file);
    const commands = INSTALL_SCRIPTS.flatMap((name) => scriptOf(manifest, name).split(/\s*(?:&&|\|\||;)\s*/));
    return (
      commands.some((command) => command !== "" && !BUILDS_NOTHING.test(command)) ||
      /"file:|"injected"\s*:\s*true/.test(folder.read(file))
    );
  });
}

function installCommand(folder: Folder, manager: string, locked: boolean, declared: string): string {
  if (manager === "npm") return locked ? "npm ci" : "npm install --no-package-lock";
  const berry = manager === "yarn" && (folder.has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(declared));
  if (berry) return locked ? "yarn install --immutable" : "yarn install";
  return `${manager} install ${locked ? "--frozen-lockfile" : manager === "bun" ? "--no-save" : "--no-lockfile"}`;
}

function gatesOf(manifest: Manifest | undefined, manager: string): string[] {
  const names = GATE_SCRIPTS.flatMap(
    (spellings) => spellings.find((name) => scriptOf(manifest, name) && !NO_GATE.test(scriptOf(manifest, name))) ?? [],
  );
  const test = names.includes("test") ? `${scriptOf(manifest, "pretest")} ${scriptOf(manifest, "test")}` : "";
  const runByTest = (name: string): boolean => new RegExp(`\\b(run( -s)?|yarn|pnpm) ${name}(\\s|;|$)`).test(test);
  return names
    .filter((name) => name === "test" || !runByTest(name))
    .map((name) => {
      if (name !== "test" || manager === "bun") return `${manager} run ${name}`;
      // Without CI these watch for changes, terminal or not.
      return `${/(react-scripts|craco) test/.test(test) ? "CI=true " : ""}${manager} test`;
    });
}

export function detectJavaScript(folder: Folder): Toolchain | undefined {
  if (!folder.has("package.json")) return undefined;
  const manifest = manifestOf(folder, "package.json");
  const declared = String(manifest?.packageManager ?? "");
  const managers = Object.keys(LOCKFILES);
  const manager =
    managers.find((name) => declared.startsWith(`${name}@`)) ??
    managers.find((name) => LOCKFILES[name]?.some(folder.has)) ??
    (folder.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const lockfiles = LOCKFILES[manager] ?? [];
  const locks = lockfiles.filter(folder.has);
  const inputs = [
    "**/package.json",
    ...lockfiles,
    "**/.npmrc",
    ...(SETTINGS[manager] ?? []),
    "patches/**",
    "**/*.patch",
  ];
  // Bun has a test runner of its own, so its projects often have no script for that.
  const usesBunsRunner =
    manager === "bun" && !scriptOf(manifest, "test") && folder.files.some((file) => BUN_TEST.test(file));
  return {
    name: manager,
    setup: {
      run: installCommand(folder, manager, locks.length > 0, declared),
      inputs: installBuilds(folder) ? undefined : inputs,
    },
    gates: [...gatesOf(manifest, manager), ...(usesBunsRunner ? ["bun test"] : [])],
    manifests: ["package.json", ...locks],
  };
}
