import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, unlinkSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { bashCommand } from "#system/bash.ts";
import { ifPresent, listFolder, writeJson } from "#system/files.ts";
import { fence } from "#system/markdown.ts";
import { errorCode, errorText } from "#system/problems.ts";
import { endTree, TREE_VARIABLE } from "#system/process-tree.ts";
import { identify, thisProcess } from "#system/processes.ts";
import { elapsed, oneLine, timestamp } from "#system/text.ts";
import { paneTitle, readPane, typeLine } from "#system/tmux.ts";
import { watchFolders } from "#system/watch.ts";
import type { Activity, Launch, Pane, RunningAgent } from "../harness/harness.ts";
import { loadHarness } from "../harness/registry.ts";
import { deferredFolder } from "../mail/deferred.ts";
import { projectRedactor } from "../project/local-files.ts";
import { type Observer, openProject, type Project } from "../project/project.ts";
import { checkoutAt } from "../project/repository.ts";
import { promptFileOf } from "./agent-environment.ts";
import type { Order } from "./launch.ts";
import { launchFolder, type Run, seatMark } from "./seat-record.ts";
import { setUpSeat } from "./seat-setup.ts";
import { settle } from "./settle.ts";
import { lastLines, tmuxServer } from "./window.ts";
import { conversationFile, recordUsage } from "./work-record.ts";

const OUTPUT_LINES = 30;

interface Ending {
  code: number | null;
  cause: string;
}

/** The parent of a seat's setup and agent, in the seat's window. It sees how they end, and leaves nothing running. */
class Runner {
  readonly #project: Project;
  readonly #order: Order;
  readonly #runFile: string;
  readonly #paneId: string;
  readonly #mark: string;
  #run: Run = { runner: thisProcess() };
  /** Why we are ending the agent ourselves. */
  #interruption: string | undefined;
  #session: string | undefined;

  constructor(project: Project, order: Order, runFile: string, paneId: string) {
    this.#project = project;
    this.#order = order;
    this.#runFile = runFile;
    this.#paneId = paneId;
    this.#mark = seatMark(project, order.record.seat);
  }

  interrupt(cause: string): void {
    this.#interruption ??= cause;
    void this.#endChild();
  }

  async run(): Promise<number> {
    const stopWatching = this.#watchSeat();
    const ending = await this.#work().catch((error): Ending => ({ code: null, cause: errorText(error, " ") }));
    await stopWatching();
    const output = await this.#output();
    await endTree({ root: thisProcess(), mark: this.#mark }, 0);
    const cause = oneLine(this.#interruption ?? ending.cause, 500);
    this.#record({ exit: { code: ending.code, cause, output, time: timestamp() } });
    return ending.code ?? 1;
  }

  #record(change: Partial<Run>): void {
    this.#run = { ...this.#run, ...change };
    // A state folder that was deleted stays so.
    if (existsSync(this.#runFile)) writeJson(this.#runFile, this.#run);
  }

  #endChild(): Promise<void> {
    return endTree({ root: this.#run.child, mark: this.#mark });
  }

  /** The repository may have been moved while the agent worked. Its worktree, once mended, says where to. */
  async #projectNow(): Promise<Project> {
    const { root, actor, observer } = this.#project;
    if (existsSync(root)) return this.#project;
    return openProject({ cwd: this.#order.record.cwd, actor, observer, tolerateBadConfig: true });
  }

  async #output(): Promise<string> {
    const screen = await readPane(tmuxServer(this.#project), this.#paneId, OUTPUT_LINES * 4);
    return lastLines(projectRedactor(this.#project, this.#order.record.cwd)(screen), OUTPUT_LINES).slice(-8000);
  }

  /** Applies at once what a sandboxed agent could only store. */
  #watchSeat(): () => Promise<void> {
    const folder = deferredFolder(this.#project, this.#order.record.seat);
    mkdirSync(folder, { recursive: true });
    let settling = Promise.resolve();
    const look = (): void => {
      if (!existsSync(this.#runFile)) this.interrupt("its state folder was deleted");
      // What cannot be applied now stays stored, and the next look tries again.
      else if (listFolder(folder).length > 0)
        settling = settling.then(async () => settle(await this.#projectNow())).catch(() => {});
    };
    const stop = watchFolders({ folders: () => [folder], pollMs: 5000 }, look);
    return () => {
      stop();
      look();
      return settling;
    };
  }

  /** Returns once the program runs. Its `exited` resolves when all that it started has ended too. */
  async #start(
    phase: "setup" | "agent",
    [program, ...args]: [string, ...string[]],
    extra?: NodeJS.ProcessEnv,
  ): Promise<{ pid: number; exited: Promise<Ending> }> {
    if (this.#interruption) throw new Error(this.#interruption);
    const env = { ...process.env, ...extra, [TREE_VARIABLE]: this.#mark };
    const stdin = phase === "setup" ? "ignore" : "inherit";
    const child = spawn(program, args, { cwd: this.#order.record.cwd, env, stdio: [stdin, "inherit", "inherit"] });
    await once(child, "spawn").catch((error) => {
      const why = errorCode(error) === "ENOENT" ? "it, or the interpreter that it names, is missing" : errorCode(error);
      throw new Error(`${program} cannot be run: ${why}.`);
    });
    const pid = child.pid as number;
    const now = new Date().toISOString();
    this.#record({ phase, child: identify(pid) ?? { pid, started: "ended" }, since: now, progress: now });
    if (this.#interruption) void this.#endChild();
    const exited = once(child, "exit").then(async ([code, signal]): Promise<Ending> => {
      await this.#endChild();
      if (!signal) return { code, cause: `exited with code ${code}` };
      return { code: 128 + constants.signals[signal as NodeJS.Signals], cause: `was killed by ${signal}` };
    });
    return { pid, exited };
  }

  /** Gives an ending where setup failed and the agent is not to start. */
  async #setUp(): Promise<Ending | undefined> {
    const { record, setup } = this.#order;
    let failure = "";
    const code = await setUpSeat(this.#project, record, async (script, timeoutMs) => {
      this.#project.observer.notice(`Setting up: ${script}`);
      const { exited } = await this.#start("setup", bashCommand(script));
      const timer = setTimeout(() => {
        failure = `timed out after ${elapsed(timeoutMs)}`;
        void this.#endChild();
      }, timeoutMs);
      const ending = await exited;
      clearTimeout(timer);
      failure ||= ending.cause;
      return ending.code ?? 1;
    });
    if (code === 0) return undefined;
    if (setup === "required") return { code, cause: `setup ${failure}` };
    const note = `\n## Setup failed\n\nIn your worktree, the project's setup ${failure}:\n\n${fence(await this.#output())}\n`;
    appendFileSync(promptFileOf(this.#project, record), note);
    return undefined;
  }

  #keepSession(session: string): void {
    const { record } = this.#order;
    const { seat, harness, purpose } = record;
    if (session === this.#session) return;
    this.#session = session;
    if (purpose !== "review") writeJson(conversationFile(this.#project, record), { seat, harness, session });
  }

  #onActivity(activity: Activity): void {
    if (!existsSync(this.#runFile)) return;
    const before = this.#run.activity;
    const { record } = this.#order;
    if (activity.session) this.#keepSession(activity.session);
    if (activity.usage && JSON.stringify(activity.usage) !== JSON.stringify(before?.usage)) {
      recordUsage(this.#project, record, this.#session ?? record.launch, activity.usage);
    }
    const now = new Date().toISOString();
    this.#record({ activity, progress: now, since: before?.state === activity.state ? this.#run.since : now });
  }

  /** A plain program shows that it works by printing, or by using git. */
  #watchProgress(pane: Pane): () => Promise<void> {
    const index = join(checkoutAt(this.#order.record.cwd)?.gitDir ?? "", "index");
    let seen: string | undefined;
    const look = async (): Promise<void> => {
      const signs = `${ifPresent(() => statSync(index).mtimeMs)}${await pane.read()}`;
      if (signs !== seen) this.#record({ progress: new Date().toISOString() });
      seen = signs;
    };
    const timer = setInterval(() => look().catch(() => {}), Math.min(this.#project.config.limits.stall / 4, 60_000));
    return async () => clearInterval(timer);
  }

  async #work(): Promise<Ending> {
    const project = this.#project;
    const { record, config, checks, resume, setup } = this.#order;
    const failedSetup = setup === "none" ? undefined : await this.#setUp();
    if (failedSetup) return failedSetup;

    const harness = await loadHarness(record.harness);
    const { seat, cwd, model } = record;
    const readOnly = record.purpose === "review";
    const files = { promptFile: promptFileOf(project, record), folder: launchFolder(project, record, "harness") };
    const launch: Launch = {
      project,
      seat,
      config,
      cwd,
      model,
      resume,
      checks,
      readOnly,
      env: { ...process.env },
      ...files,
    };
    const { command, env, session } = await harness.launch(launch);
    const supervision = harness.interactive ? await import("../harness/supervise.ts") : undefined;
    this.#run.interactive = harness.interactive;
    const { pid, exited } = await this.#start("agent", command, env);

    const server = tmuxServer(project);
    const pane: Pane = {
      read: () => readPane(server, this.#paneId),
      title: () => paneTitle(server, this.#paneId),
      type: (line) => typeLine(server, this.#paneId, line),
    };
    if (session) this.#keepSession(session);
    const agent: RunningAgent = { ...launch, env: { ...launch.env, ...env }, pid, session, pane };
    const stopFollowing = supervision
      ? supervision.superviseAgent(agent, (activity) => this.#onActivity(activity))
      : this.#watchProgress(pane);
    const ending = await exited;
    await stopFollowing();
    if (this.#interruption) return ending;
    if (ending.code !== 0 || harness.interactive || record.purpose !== "work") return ending;
    const lacking = await (await import("./report.ts")).reportCleanExit(await this.#projectNow(), record);
    return lacking ? { code: 0, cause: `exited with code 0 and no report: ${lacking}` } : ending;
  }
}

/** The whole life of a window's process. Gives the agent's exit code, which tmux shows in the dead pane. */
export async function runSeat(orderFile: string, runFile: string, observer: Observer): Promise<number> {
  if (!existsSync(orderFile)) return 1;
  writeJson(runFile, { runner: thisProcess() } satisfies Run);
  const order: Order = JSON.parse(readFileSync(orderFile, "utf8"));
  unlinkSync(orderFile);
  const { TMUX_PANE: pane = "", TERM } = process.env;
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { TERM }, order.env);

  const project = await openProject({ cwd: order.root, observer, tolerateBadConfig: true });
  const runner = new Runner(project, order, runFile, pane);
  process.on("SIGTERM", () => runner.interrupt("was stopped"));
  process.on("SIGHUP", () => runner.interrupt("its window or the tmux server was closed"));
  // These keys are meant for the agent, which shares our terminal.
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => {});
  return runner.run();
}
