import { Refusal, refuse } from "#system/problems.ts";
import { settle } from "../crew/settle.ts";
import { BASE_MOVED } from "../ledger/base-move.ts";
import { LANDING_LOCK } from "../ledger/journal.ts";
import type { Project } from "../project/project.ts";
import { takeTurn } from "../project/take-turns.ts";

const MOST_RETRIES = 10;

/** What was tested is no longer what would land. */
export function overtaken(what: string): never {
  return refuse(BASE_MOVED, `${what} kept changing while the gates ran.`, "Run the same command again.");
}

/** Starts the work again whenever it was overtaken. Evidence that still holds makes that cheap. */
export async function againIfOvertaken<T>(project: Project, work: () => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal) || error.problems[0]?.code !== BASE_MOVED || retries >= MOST_RETRIES) throw error;
      project.observer.notice("Something changed while the gates ran, so the result is verified again.");
    }
  }
}

/** One landing at a time, so that none spends its gate runs on a base that is about to move. */
export function inLandingQueue<T>(project: Project, work: () => Promise<T>): Promise<T> {
  return takeTurn(project, [LANDING_LOCK], "another merge to finish", async () => {
    await settle(project);
    return work();
  });
}
