// Runs test/agents against pinned copies of the real agent CLIs. Arguments go to vitest.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const suite = join(root, "test/agents");

function installClis() {
  const stamp = join(suite, "node_modules/.installed");
  const wanted = createHash("sha256")
    .update(readFileSync(join(suite, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error("Installing the pinned agent CLIs (about 1.6 GB) in test/agents.");
  // Pi needs Node 22, which is among the packages, so npm's warnings about engines say nothing here.
  const flags = ["--ignore-scripts", "--include=optional", "--no-bin-links", "--no-audit", "--no-fund"];
  execFileSync("npm", ["ci", "--prefix", suite, "--loglevel=error", ...flags], { cwd: suite, stdio: "inherit" });
  writeFileSync(stamp, wanted);
}

/** The words that run a command with loopback as its only network, where the system allows that. */
function loopbackOnly() {
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const prefix = [["--net"], ["--net", "--map-root-user"]]
    .map((flags) => ["unshare", ...flags, "sh", "-c", script, "sh"])
    .find(([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0);
  if (!prefix) console.error("No network namespace is allowed here. The CLIs still have only a dummy key.");
  return prefix ?? [];
}

installClis();
const vitest = [process.execPath, join(root, "node_modules/vitest/vitest.mjs"), "run"];
const [program, ...args] = [...loopbackOnly(), ...vitest, "--config", join(suite, "vitest.config.ts")];
process.exit(spawnSync(program, [...args, ...process.argv.slice(2)], { cwd: root, stdio: "inherit" }).status ?? 1);
