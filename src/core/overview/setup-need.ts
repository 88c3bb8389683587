import { some } from "#system/text.ts";
import { type SeatStatus, setupProblem } from "../crew/seat-status.ts";
import type { Unranked } from "./need.ts";
import { isTended, type Snapshot } from "./snapshot.ts";

/** Whether a failed setup is owed another try: its command has changed, or a person has started the engine since. */
export function isSetupOwed({ project, memory }: Snapshot, { failedSetup, launch = "" }: SeatStatus): boolean {
  return failedSetup !== project.config.setup?.run || launch < memory.forgiven;
}

/** It ran on the base as it is, so the cause is no task's, and all the seats that it stopped make one need. */
export function setupNeed(snapshot: Snapshot): Unranked | undefined {
  const failed = snapshot.seats.filter(
    (seat) => seat.failedSetup && !(isTended(snapshot) && isSetupOwed(snapshot, seat)),
  );
  const [first] = failed;
  if (!first) return undefined;
  const { message, fix } = setupProblem(first, some(failed.flatMap(({ task }) => task ?? [])));
  return {
    ...{ key: `setup:${first.failedSetup}`, kind: "setup", since: first.since, output: first.output },
    message,
    next: fix,
    blocks: snapshot.open.filter(({ status }) => status === "todo").length,
  };
}
