import { announce, hookQueue, hooksNamed } from "#core/project/events.ts";
import { statePath } from "#core/project/project.ts";
import { listFolder, readJson, writeJson } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import type { Duty, DutyContext } from "../duties.ts";

/** A need that goes away and comes back is announced again. */
async function announceNeeds({ project, status, snapshot }: DutyContext): Promise<void> {
  if (hooksNamed(project, "needs-you").length === 0) return;
  const file = statePath(project, "hooks", "needs.json");
  const known = readJson<string[]>(file) ?? [];
  const fresh = status.needs.filter(({ key }) => !known.includes(key));
  for (const need of fresh) {
    const task = snapshot.open.find(({ id }) => id === need.task);
    await announce(project, "needs-you", () => ({ id: `needs-you-${timeId()}`, task, need }));
  }
  const keys = status.needs.map(({ key }) => key);
  if (fresh.length > 0 || keys.length !== known.length) writeJson(file, keys);
}

export const HOOKS: Duty = {
  name: "Running hooks",
  inEveryRun: true,
  async run(context) {
    const { project } = context;
    if (listFolder(hookQueue(project)).length > 0) await (await import("#core/hooks/runner.ts")).resumeHooks(project);
    await announceNeeds(context);
    return undefined;
  },
};
