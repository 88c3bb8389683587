import { shortages } from "#core/crew/room.ts";
import { freeResources } from "#core/crew/room-reading.ts";
import type { Project } from "#core/project/project.ts";
import { count } from "#system/text.ts";
import { watchShortage } from "#system/watch.ts";
import { type Finding, failure, orFine, warning } from "./finding.ts";

function free(mebibytes: number | undefined, kind: string): string[] {
  return mebibytes === undefined ? [] : [`${(mebibytes / 1024).toFixed(1)} GiB of ${kind}`];
}

/** By the same measure that dispatch uses. */
export function checkCapacity(project: Project): Finding[] {
  const { limits, agents } = project.config;
  const resources = freeResources(project);
  const faults = shortages(project.config, resources).map((problem) => failure("capacity", problem));
  const slow = watchShortage(project.root);
  if (slow) faults.push(warning("capacity", slow));
  const workers = count(Math.min(limits.workers, Object.keys(agents).length), "worker");
  const room = [...free(resources.freeMemory, "memory"), ...free(resources.freeDisk, "disk")].join(" and ");
  return orFine(faults, "capacity", `${workers} at once, with ${room} free`);
}
