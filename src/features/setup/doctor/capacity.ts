import { statfsSync } from "node:fs";
import { availableParallelism, freemem } from "node:os";
import type { Project } from "#core/project/project.ts";
import { count } from "#system/text.ts";
import { type Finding, failure, orFine, warning } from "./finding.ts";

const GIB = 1024 ** 3;
/** An agent CLI takes from an eighth of this to all of it, before the tests that it runs. */
const MEMORY_PER_WORKER = 0.75 * GIB;
const LEAST_DISK = 0.5 * GIB;

function gibibytes(bytes: number): string {
  return `${(bytes / GIB).toFixed(1)} GiB`;
}

export function checkCapacity({ config, stateDir }: Project): Finding[] {
  const workers = Math.min(config.limits.workers, Object.keys(config.agents).length);
  const { bavail, bsize } = statfsSync(stateDir);
  const [disk, memory] = [bavail * bsize, freemem()];
  const faults: Finding[] = [];
  if (disk < LEAST_DISK) {
    const message = `Only ${gibibytes(disk)} of disk is free for the worktrees in ${stateDir}.`;
    faults.push(failure("capacity", { code: "low-disk", message, fix: "Free some space, or move TEAM_HOME." }));
  }
  // macOS counts its caches as used, so its figure says nothing.
  if (process.platform === "linux" && memory < workers * MEMORY_PER_WORKER) {
    const message = `${gibibytes(memory)} of free memory is little for ${count(workers, "worker")}.`;
    const fix = `Run: team config set limits.workers ${Math.max(1, Math.floor(memory / MEMORY_PER_WORKER))}`;
    faults.push(warning("capacity", { code: "low-memory", message, fix }));
  }
  const room = `${count(availableParallelism(), "core")}, ${gibibytes(memory)} of memory and ${gibibytes(disk)} of disk`;
  return orFine(faults, "capacity", `${count(workers, "worker")} at once, with ${room} free`);
}
