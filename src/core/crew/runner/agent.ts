import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, writeJson } from "#system/files.ts";
import { MINUTE } from "#system/time.ts";
import type { Activity, Launch, Pane } from "../../harness/harness.ts";
import { loadHarness } from "../../harness/registry.ts";
import type { Project } from "../../project/project.ts";
import { checkoutAt } from "../../project/repository.ts";
import { promptFileOf } from "../agent-environment.ts";
import type { Order } from "../launch.ts";
import { launchFolder, type SeatRecord } from "../seat-record.ts";
import { conversationFile, recordUsage } from "../work-record.ts";
import type { Ending, Parent } from "./parent.ts";

/** Gives the function that records what an agent CLI says of itself: its state, its conversation and its tokens. */
function activityKeeper(
  project: Project,
  record: SeatRecord,
  parent: Parent,
  first?: string,
): (activity: Activity) => void {
  const { seat, harness, purpose } = record;
  let session: string | undefined;
  const keepSession = (latest: string | undefined): void => {
    if (!latest || latest === session) return;
    session = latest;
    if (purpose !== "review") writeJson(conversationFile(project, record), { seat, harness, session });
  };
  keepSession(first);
  return (activity) => {
    if (!parent.hasHome) return;
    const { activity: before, since } = parent.run;
    keepSession(activity.session);
    if (activity.usage && JSON.stringify(activity.usage) !== JSON.stringify(before?.usage)) {
      recordUsage(project, record, session ?? record.launch, activity.usage);
    }
    const now = new Date().toISOString();
    parent.record({ activity, progress: now, since: before?.state === activity.state ? since : now });
  };
}

/** A plain program shows that it works by printing, or by using git. */
function watchProgress({ config }: Project, cwd: string, parent: Parent, pane: Pane): () => void {
  const index = join(checkoutAt(cwd)?.gitDir ?? "", "index");
  let seen: string | undefined;
  const look = async (): Promise<void> => {
    const signs = `${ifPresent(() => statSync(index).mtimeMs)}${await pane.read()}`;
    if (signs !== seen) parent.record({ progress: new Date().toISOString() });
    seen = signs;
  };
  const timer = setInterval(() => look().catch(() => {}), Math.min(config.limits.stall / 4, MINUTE));
  return () => clearInterval(timer);
}

/** Starts the seat's agent, and follows it to its end. */
export async function runAgent(project: Project, order: Order, parent: Parent, pane: Pane): Promise<Ending> {
  const { record, config, checks, resume } = order;
  const { seat, cwd, model } = record;
  const harness = await loadHarness(record.harness);
  const launch: Launch = {
    ...{ project, seat, config, cwd, model, resume, checks },
    readOnly: record.purpose === "review",
    env: { ...process.env },
    promptFile: promptFileOf(project, record),
    folder: launchFolder(project, record, "harness"),
  };
  const { command, env, session } = await harness.launch(launch);
  const { interactive } = harness;
  const supervision = interactive ? await import("../../harness/supervise.ts") : undefined;
  const { pid, exited } = await parent.start({ phase: "agent", interactive }, command, env);
  const onActivity = activityKeeper(project, record, parent, session);
  const stopFollowing = supervision
    ? supervision.superviseAgent({ ...launch, env: { ...launch.env, ...env }, pid, session, pane }, onActivity)
    : watchProgress(project, cwd, parent, pane);
  return exited.finally(stopFollowing);
}
