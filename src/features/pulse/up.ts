import { startPm } from "#core/crew/other-agents.ts";
import type { Placed } from "#core/crew/place-work.ts";
import { abandonedTasks, resume } from "#core/crew/resume.ts";
import { seatOfTask } from "#core/crew/seat-record.ts";
import { settle } from "#core/crew/settle.ts";
import { readLedger } from "#core/ledger/ledger.ts";
import { readMemory, writeMemory } from "#core/overview/engine-memory.ts";
import type { Presence } from "#core/overview/engine-state.ts";
import { isBaseCheckedOut, type Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { type Problem, Refusal } from "#system/problems.ts";
import { startPulse } from "./pulse.ts";
import { forgiven } from "./run.ts";

export interface Up {
  pm: { running: boolean; started: boolean };
  pulse: Presence & { started: boolean };
  resumed: Placed[];
  /** What could not be started. It holds up nothing else. */
  problems: Problem[];
}

export interface UpOptions {
  fresh?: boolean;
  /** The owner is at the board's chat, and not at the PM's window. */
  inChat?: boolean;
}

const IN_WINDOW = "If the ledger has no open task, ask the owner, who reads this window, what they want done.";

const IN_CHAT = `The owner is at the board in a browser and does not read this window. Write to them with \`team say owner "…"\`, in short Markdown.
Begin with a greeting that says in two lines where the project stands.
If it has no tasks yet, finish its set-up with them in chat: run \`team doctor\`, propose what it finds missing (gates
above all), apply what they agree to with \`team config set\`, and ask what they want built first.`;

function pmPrompt({ name }: Project, inChat = false): string {
  return `You are the PM of the project ${name}, and \`team up\` has started you in your own window.

Run \`team digest\` and see to what it lists. Then end your turn: do not poll or sleep.
The pulse reviews each report, returns failures to their workers and starts dead ones again.
It sends you a message when there is something to merge, start or decide.
${inChat ? IN_CHAT : IN_WINDOW}
`;
}

/** Brings back from disk all that should be running: workers that were cut off, the PM and the pulse. */
export async function up(project: Project, { fresh, inChat }: UpOptions = {}): Promise<Up> {
  authorize(project, "dispatch");
  const problems: Problem[] = [];
  const collect = (error: unknown): undefined => {
    if (!(error instanceof Refusal)) throw error;
    problems.push(...error.problems);
  };
  await settle(project);
  writeMemory(project, forgiven(readMemory(project)));
  const resumed: Placed[] = [];
  const abandoned = (await isBaseCheckedOut(project)) ? abandonedTasks(project, await readLedger(project)) : [];
  // `stop` was a decision about one worker, and stands.
  for (const { id } of abandoned.filter((task) => seatOfTask(project, task.id)?.stopped !== "stop")) {
    const result = await resume(project, id).catch(collect);
    resumed.push(...(result?.resumed ?? []));
    problems.push(...(result?.problems ?? []));
  }
  const pm = await startPm(project, { prompt: pmPrompt(project, inChat), fresh }).catch(collect);
  const pulse = await startPulse(project);
  return { pm: { running: pm !== undefined, started: pm?.started ?? false }, pulse, resumed, problems };
}
