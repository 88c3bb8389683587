import { spawn } from "node:child_process";
import type { Project } from "#core/project/project.ts";
import { teamHome } from "#core/project/state-folder.ts";
import { childEnvironment } from "#system/environment.ts";
import { errorMessage } from "#system/problems.ts";
import { TREE_VARIABLE } from "#system/process-tree.ts";
import { selfCommand } from "#system/self.ts";
import { oneLine } from "#system/text.ts";
import type { News } from "./events.ts";
import type { Outcome } from "./plan/memory.ts";
import type { Work } from "./plan/state.ts";

/** What a job's process tells the engine. Outcomes come in the order of the actions. */
export type JobMessage = { news: News } | { step: string | null } | { outcome: Outcome };

export interface JobListener {
  onNews(news: News): void;
  onOutcome(action: Work, outcome: Outcome): void;
  onChange(): void;
}

/** The mark of an engine and its jobs, by which `down` finds even those that have outlived it. */
export function engineMark({ id }: Project, mode: "pulse" | "run"): string {
  return `${id}-${mode}`;
}

export function engineEnvironment(mark: string): NodeJS.ProcessEnv {
  return childEnvironment({ TEAM_HOME: teamHome(), [TREE_VARIABLE]: mark });
}

/** Actions that run in a process of their own, so that the engine stays small and outlives their failures. */
export class Job {
  /** Those that have yet to end. */
  readonly actions: Work[];
  /** The command that runs now. */
  step: { label: string; since: number } | undefined;
  readonly ended: Promise<void>;
  readonly #askToStop: () => void;

  constructor(project: Project, mark: string, actions: Work[], listener: JobListener) {
    this.actions = [...actions];
    const [program, ...args] = selfCommand("pulse-job");
    // In a group of its own, a job hears of Ctrl-C only from the engine.
    const child = spawn(program, args, {
      cwd: project.root,
      env: engineEnvironment(mark),
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      detached: true,
    });
    let lastWords = "";
    const finish = (outcome: Outcome): void => {
      const action = this.actions.shift();
      if (action) listener.onOutcome(action, outcome);
    };
    child.stderr?.setEncoding("utf8").on("data", (text) => (lastWords = (lastWords + text).slice(-2000)));
    child.on("message", (message: JobMessage) => {
      if ("news" in message) listener.onNews(message.news);
      else if ("outcome" in message) finish(message.outcome);
      else this.step = message.step ? { label: message.step, since: Date.now() } : undefined;
      if (!("news" in message)) listener.onChange();
    });
    child.on("spawn", () => child.send(actions, () => {}));
    this.#askToStop = () => child.connected && child.send("stop", () => {});
    this.ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(errorMessage(error)));
      child.on("close", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
    }).then((cause) => {
      const message = oneLine(`The process for ${this.actions[0]?.kind} ${cause}. ${lastWords}`, 400);
      finish({ problems: [{ code: "crashed", message, fix: "Check the machine's memory, then run: team doctor" }] });
      // The rest never began, and will be planned again.
      this.actions.length = 0;
      listener.onChange();
    });
  }

  /** Gates are cut short, and a crew action that has begun is finished. */
  stop(): Promise<void> {
    this.#askToStop();
    return this.ended;
  }
}
