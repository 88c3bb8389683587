import { appendFileSync, existsSync, readFileSync, unlinkSync } from "node:fs";
import { listFolder, makeFolder, writeJson } from "#system/files.ts";
import { fence } from "#system/markdown.ts";
import { errorText } from "#system/problems.ts";
import { thisProcess } from "#system/processes.ts";
import { paneTitle, readPane, typeLine } from "#system/tmux.ts";
import { watchFolders } from "#system/watch.ts";
import { deferredFolder } from "../../mail/deferred.ts";
import { projectRedactor } from "../../project/local-files.ts";
import { type Observer, openProject, type Project } from "../../project/project.ts";
import { promptFileOf } from "../agent-environment.ts";
import type { Order } from "../launch.ts";
import { type Run, type SeatRecord, seatMark } from "../seat-record.ts";
import { settle } from "../settle.ts";
import { lastLines, tmuxServer } from "../window.ts";
import { runAgent } from "./agent.ts";
import { type Ending, Parent } from "./parent.ts";
import { setUpSeat } from "./setup.ts";

const OUTPUT_LINES = 30;

/** The repository may have been moved while the agent worked. Its worktree, once mended, says where to. */
async function projectNow(project: Project, { cwd }: SeatRecord): Promise<Project> {
  const { root, actor, observer } = project;
  return existsSync(root) ? project : openProject({ cwd, actor, observer, tolerateBadConfig: true });
}

async function lastOutput(project: Project, { cwd }: SeatRecord, paneId: string): Promise<string> {
  const screen = await readPane(tmuxServer(project), paneId, OUTPUT_LINES * 4);
  return lastLines(projectRedactor(project, cwd)(screen), OUTPUT_LINES).slice(-8000);
}

/** Applies at once what a sandboxed agent could only store. Gives the function that ends that. */
function watchSeat(project: Project, record: SeatRecord, parent: Parent): () => Promise<void> {
  const folder = deferredFolder(project, record.seat);
  makeFolder(folder);
  let settling = Promise.resolve();
  const look = (): void => {
    if (!parent.hasHome) parent.interrupt("its state folder was deleted");
    // What cannot be applied now stays stored, and the next look tries again.
    else if (listFolder(folder).length > 0)
      settling = settling.then(async () => settle(await projectNow(project, record))).catch(() => {});
  };
  const stop = watchFolders({ folders: () => [folder], pollMs: 5000 }, look);
  return () => {
    stop();
    look();
    return settling;
  };
}

/** Setup, then the agent, then the report that a plain program makes by exiting. */
async function work(project: Project, order: Order, parent: Parent, paneId: string): Promise<Ending> {
  const { record, setup } = order;
  const failure = setup === "none" ? undefined : await setUpSeat(project, record, parent);
  if (failure && setup === "required") return failure;
  if (failure) {
    const output = fence(await lastOutput(project, record, paneId));
    const note = `\n## Setup failed\n\nIn your worktree, the project's ${failure.cause}:\n\n${output}\n`;
    appendFileSync(promptFileOf(project, record), note);
  }
  const server = tmuxServer(project);
  const ending = await runAgent(project, order, parent, {
    read: () => readPane(server, paneId),
    title: () => paneTitle(server, paneId),
    type: (line) => typeLine(server, paneId, line),
  });
  if (parent.interruption || ending.code !== 0 || parent.run.interactive || record.purpose !== "work") return ending;
  const lacking = await (await import("../report.ts")).reportCleanExit(await projectNow(project, record), record);
  return lacking ? { code: 0, cause: `exited with code 0 and no report: ${lacking}` } : ending;
}

/** The whole life of a window's process. Gives the agent's exit code, which tmux shows in the dead pane. */
export async function runSeat(orderFile: string, runFile: string, observer: Observer): Promise<number> {
  if (!existsSync(orderFile)) return 1;
  writeJson(runFile, { runner: thisProcess() } satisfies Run);
  const order: Order = JSON.parse(readFileSync(orderFile, "utf8"));
  unlinkSync(orderFile);
  const { TMUX_PANE: paneId = "", TERM } = process.env;
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { TERM }, order.env);

  const { record } = order;
  const project = await openProject({ cwd: order.root, observer, tolerateBadConfig: true });
  const parent = new Parent(runFile, record.cwd, seatMark(project, record.seat));
  process.on("SIGTERM", () => parent.interrupt("was stopped"));
  process.on("SIGHUP", () => parent.interrupt("its window or the tmux server was closed"));
  // These keys are meant for the agent, which shares our terminal.
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => {});

  const stopWatching = watchSeat(project, record, parent);
  const ending = await work(project, order, parent, paneId).catch(
    (error): Ending => ({ code: null, cause: errorText(error, " ") }),
  );
  await stopWatching();
  await parent.finish(ending, await lastOutput(project, record, paneId));
  return ending.code ?? 1;
}
