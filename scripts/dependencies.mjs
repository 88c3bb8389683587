// Installs the locked dependencies, unless they are there already. It runs on a fresh clone, so it imports none of them.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function isInstalled([path, { version, optional }]) {
  if (!existsSync(join(root, path, "package.json"))) return optional === true;
  return readJson(path, "package.json").version === version;
}

const floor = readJson("package.json").engines.node.replace(">=", "");
if (process.versions.node.localeCompare(floor, "en", { numeric: true }) < 0) {
  fail(`team needs Node ${floor} or later, and this is ${process.versions.node}. See https://nodejs.org/en/download`);
}

const locked = Object.entries(readJson("package-lock.json").packages).filter(([path]) => path !== "");
if (!locked.every(isInstalled)) {
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail("node_modules does not match package-lock.json, and is a link. Run `npm ci` in the folder that it leads to.");
  }
  console.error("Installing dependencies with npm ci…");
  // An npm that runs this script passes its own settings on, and under `npm install --global` they say "not here".
  const flags = ["--include=dev", "--global=false", "--location=project", `--prefix=${root}`, "--dry-run=false"];
  const { status } = spawnSync("npm", ["ci", ...flags, "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) fail("npm ci failed. Fix what it reports above, then run the same command again.");
}
