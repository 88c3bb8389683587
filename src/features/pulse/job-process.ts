import { once } from "node:events";
import { type Observer, openProject } from "#core/project/project.ts";
import { AUTOMATION } from "#core/project/seats.ts";
import { problemsOf, refuse, USAGE } from "#system/problems.ts";
import type { JobMessage } from "./job.ts";
import { perform } from "./perform.ts";
import type { Outcome } from "./plan/memory.ts";
import { isSlow, type Work } from "./plan/state.ts";

function tell(message: JobMessage): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

const OBSERVER: Observer = {
  notice: (text) => void tell({ news: { kind: "notice", text } }),
  step: (step) => {
    void tell({ step });
    return () => void tell({ step: null });
  },
};

/** The whole life of a job's process. `quit` ends it at once, along with any gate that it runs. */
export async function runJob(quit: () => void): Promise<void> {
  if (!process.send) refuse(USAGE, "Only the pulse and team run start this command.", "Run: team run");
  let isWanted = true;
  let current: Work | undefined;
  const stop = (): void => {
    isWanted = false;
    if (!current || isSlow(current)) quit();
  };
  process.on("disconnect", stop).on("message", (message) => message === "stop" && stop());
  const [actions] = (await once(process, "message")) as [Work[]];
  for (current of actions) {
    if (!isWanted) return;
    const action = current;
    const outcome = await openProject({ actor: AUTOMATION, observer: OBSERVER })
      .then((project) => perform(project, action, (news) => void tell({ news })))
      .catch((error): Outcome => ({ problems: problemsOf(error) }));
    await tell({ outcome });
  }
}
