import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, readText } from "#system/files.ts";
import { gitList } from "#system/git.ts";
import { shellQuote } from "#system/text.ts";
import { detectJavaScript } from "./javascript.ts";
import { detectOpenSpec } from "./openspec.ts";
import { detectPython } from "./python.ts";
import type { Folder, SetupCommand, Toolchain } from "./toolchain.ts";

export interface DetectedCommands {
  toolchains: string[];
  setup?: SetupCommand;
  gates: string[];
  manifests: string[];
}

/** Folders whose manifests are not the project's own. */
const SIDE_FOLDER = /^(\.|(docs?|examples?|samples?|tests?|fixtures?|vendor|third_party|templates?|node_modules)$)/;

function detectCargo(folder: Folder): Toolchain | undefined {
  if (!folder.has("Cargo.toml")) return undefined;
  const workspace = /^\[workspace\]/m.test(folder.read("Cargo.toml"));
  return { name: "cargo", gates: [`cargo test${workspace ? " --workspace" : ""}`], manifests: ["Cargo.toml"] };
}

function detectGo(folder: Folder): Toolchain | undefined {
  if (!folder.has("go.mod")) return undefined;
  return { name: "go", gates: ["go vet ./...", "go test ./..."], manifests: ["go.mod"] };
}

function detectMake(folder: Folder): Toolchain | undefined {
  const file = ["GNUmakefile", "makefile", "Makefile"].find(folder.has);
  const defines = (name: string): boolean =>
    new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)* *::?(?![:=])`, "m").test(text);
  const text = file ? folder.read(file) : "";
  const target = ["test", "check"].find(defines);
  return file && target ? { name: "make", gates: [`make ${target}`], manifests: [file] } : undefined;
}

function hasGates(toolchains: Toolchain[]): boolean {
  return toolchains.some(({ gates }) => gates.length > 0);
}

function toolchainsOf(folder: Folder): Toolchain[] {
  const found = [detectJavaScript, detectCargo, detectGo, detectPython].flatMap((detect) => detect(folder) ?? []);
  const make = detectMake(folder);
  if (!make) return found;
  // With no environment of ours to run in, Python's runner is a guess, and the makefile says how the tests really run.
  const known = found.map((toolchain) => (toolchain.name === "python" ? { ...toolchain, gates: [] } : toolchain));
  const tested = known.some(({ gates }) => gates.some((gate) => gate.includes("test")));
  return tested ? found : [...known, make];
}

export function folderOf(path: string, files: string[]): Folder {
  const present = new Set(files);
  const isFile = (file: string): boolean =>
    present.has(file) && !!ifPresent(() => statSync(join(path, file)))?.isFile();
  return {
    files,
    has: isFile,
    read: (file) => (isFile(file) ? (readText(join(path, file)) ?? "").replace(/^\ufeff/, "") : ""),
  };
}

/** Every file that is committed, or that `git add -A` would commit. */
export async function projectFolder(root: string): Promise<Folder> {
  const files = await gitList(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return folderOf(
    root,
    files.filter((file) => !/(^|\/)(node_modules|\.?venv)\//.test(file)),
  );
}

/** For a repository whose parts, such as api/ and web/, each have their own manifest. */
function toolchainsBelow(root: string, { files }: Folder): Toolchain[] {
  const names = new Set(files.filter((file) => file.includes("/")).map((file) => file.slice(0, file.indexOf("/"))));
  return [...names].flatMap((name) => {
    if (SIDE_FOLDER.test(name)) return [];
    const inside = files.filter((file) => file.startsWith(`${name}/`)).map((file) => file.slice(name.length + 1));
    const there = (command: string): string => `(cd ${shellQuote(name)} && ${command})`;
    const below = (file: string): string => `${name}/${file}`;
    return toolchainsOf(folderOf(join(root, name), inside)).map(({ name: toolchain, setup, gates, manifests }) => ({
      name: toolchain,
      setup: setup && { run: there(setup.run), inputs: setup.inputs?.map(below) },
      gates: gates.map(there),
      manifests: manifests.map(below),
    }));
  });
}

export function detectCommands(root: string, folder: Folder): DetectedCommands {
  let toolchains = toolchainsOf(folder);
  if (!hasGates(toolchains)) {
    // A workspace's root installs for all of its packages.
    const workspace = folder.has("pnpm-workspace.yaml") || /"workspaces"\s*:/.test(folder.read("package.json"));
    if (!workspace)
      toolchains = [...toolchains, ...toolchainsBelow(root, folder).filter(({ gates }) => gates.length > 0)];
  }
  toolchains = toolchains.concat(detectOpenSpec(folder) ?? []);
  const setups = toolchains.flatMap(({ setup }) => setup ?? []);
  const inputs = setups.every((setup) => setup.inputs) ? setups.flatMap((setup) => setup.inputs ?? []) : undefined;
  return {
    toolchains: [...new Set(toolchains.map(({ name }) => name))],
    setup: setups.length > 0 ? { run: setups.map(({ run }) => run).join(" && "), inputs } : undefined,
    gates: toolchains.flatMap(({ gates }) => gates),
    manifests: toolchains.flatMap(({ manifests }) => manifests),
  };
}
