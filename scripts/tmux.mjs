// Installs tmux where that needs no password, as in a container. Elsewhere it says how.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const managers = JSON.parse(readFileSync(new URL("../src/system/package-managers.json", import.meta.url), "utf8"));
const has = (program) => spawnSync("/bin/sh", ["-c", 'command -v "$0"', program]).status === 0;

if (!has("tmux")) {
  const manager = Object.keys(managers).find(has) ?? (process.platform === "darwin" ? "brew" : "apt-get");
  const isRoot = process.getuid() === 0;
  const steps = [...(manager === "apt-get" ? ["sudo apt-get update"] : []), `${managers[manager]} tmux`];
  const command = steps.map((step) => (isRoot ? step.replace(/^sudo /, "") : step)).join(" && ");
  if (isRoot && has(manager)) {
    console.error(`Installing tmux: ${command}`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    spawnSync("/bin/sh", ["-c", command], { env, stdio: ["ignore", 2, 2] });
  }
  if (!has("tmux")) {
    console.error(
      `team runs its workers in tmux, which is not installed. Install it, then try again:\n\n  ${command}\n`,
    );
    process.exit(1);
  }
}
