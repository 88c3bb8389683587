import { DAY } from "#system/time.ts";
import { sumUsage, taskUsage } from "../crew/work-record.ts";
import type { Usage } from "../harness/harness.ts";
import { endingOf, newestFinished } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";
import { readSnapshot } from "./snapshot.ts";
import { type Status, statusOf } from "./status.ts";

/** After a quiet day, this many are shown all the same. */
const FEWEST_LANDED = 3;

export interface Landed {
  id: string;
  title: string;
  finished: string;
  /** Set where there was no landing. */
  ending?: string;
  usage?: Usage;
}

/** What a PM with no memory needs. */
export interface Digest extends Status {
  /** Those of the last 24 hours, or else the latest few. The newest come first. */
  landed: Landed[];
  /** Of the tasks that are under way or became done in the last 24 hours. Null where no CLI reported any. */
  usage: Usage | null;
}

export async function readDigest(project: Project): Promise<Digest> {
  const snapshot = await readSnapshot(project);
  const dayAgo = new Date(snapshot.now - DAY).toISOString();
  const done = snapshot.ledger.tasks.filter(({ status, finished }) => status === "done" && finished);
  const today = done.filter(({ finished = "" }) => finished > dayAgo).length;
  const landed = newestFinished(done, today || FEWEST_LANDED).map((task) => {
    const { id, title, finished = "" } = task;
    return { id, title, finished, ending: endingOf(task), usage: taskUsage(project, id) };
  });
  const underWay = snapshot.open.filter(({ branch }) => branch).map(({ id }) => taskUsage(project, id));
  const usages = [...landed.slice(0, today).map(({ usage }) => usage), ...underWay];
  return { ...statusOf(snapshot), landed, usage: sumUsage(usages.filter((usage) => usage !== undefined)) ?? null };
}
