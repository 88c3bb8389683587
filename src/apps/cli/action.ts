import type { Command } from "commander";
import { type OpenOptions, openProject, type Project } from "#core/project/project.ts";
import { type Answer, printAnswer } from "./output.ts";
import { TERMINAL_OBSERVER } from "./progress.ts";

type Result = Answer | undefined | Promise<Answer | undefined>;
type Action = (this: Command, ...args: unknown[]) => Promise<void>;

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

/** An action that needs no project. It gets commander's arguments, then the options, and its answer is printed. */
export function answering<Args extends unknown[]>(run: (...args: Args) => Result): Action {
  return async function (this: Command, ...args: unknown[]): Promise<void> {
    const answer = await run(...(args as Args));
    if (answer) printAnswer(answer, wantsJson(this));
  };
}

/** An action on the project around the current folder. */
export function reading<Args extends unknown[]>(
  run: (project: Project, ...args: Args) => Result,
  options: OpenOptions = {},
): Action {
  return answering(async (...args: Args) =>
    run(await openProject({ observer: TERMINAL_OBSERVER, ...options }), ...args),
  );
}

/** As `reading`, after first applying what workers have stored and finishing what was interrupted. */
export function writing<Args extends unknown[]>(run: (project: Project, ...args: Args) => Result): Action {
  return reading(async (project, ...args: Args) => {
    await (await import("#core/crew/settle.ts")).settle(project);
    return run(project, ...args);
  });
}

/** As `writing`, for a command that can make room. Queued tasks then get their turn, with or without a pulse. */
export function freeing<Args extends unknown[]>(run: (project: Project, ...args: Args) => Result): Action {
  return writing(async (project, ...args: Args) => {
    const answer = await run(project, ...args);
    const { readQueue } = await import("#core/crew/queue.ts");
    if (readQueue(project).length > 0) await (await import("#core/crew/place-work.ts")).startQueued(project);
    return answer;
  });
}
