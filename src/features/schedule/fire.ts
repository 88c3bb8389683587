import { statSync } from "node:fs";
import { tellPm } from "#core/mail/send.ts";
import { isBaseCheckedOut, ledgerPath, type Project, requireBaseCheckout } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { AUTOMATION } from "#core/project/seats.ts";
import { ifPresent, removeFile } from "#system/files.ts";
import { inertQuote } from "#system/markdown.ts";
import { errorText, type Problem, Refusal } from "#system/problems.ts";
import { act, firingId } from "./actions.ts";
import { advance, dueOf, readSchedules, type Schedule, scheduleName, withScheduleLock } from "./schedules.ts";

export interface Firing {
  name: string;
  due: string;
  ok: boolean;
  /** What it did, or why it could not. */
  outcome: string;
}

/** These pass by themselves, so the firing is still owed. */
const PASSING = ["busy", "base-not-checked-out", "git-busy"];

async function fire(project: Project, schedule: Schedule, due: number): Promise<Firing> {
  const { name, text } = schedule;
  const firing = { name, due: new Date(due).toISOString() };
  try {
    return { ...firing, ok: true, outcome: await act(project, schedule, due) };
  } catch (error) {
    if (!(error instanceof Refusal) || error.problems.some(({ code }) => PASSING.includes(code))) throw error;
    const outcome = `could not fire: ${errorText(error, " ")}`;
    const words = text ? `\n\nIts text:\n\n${inertQuote(text.slice(0, 10_000))}` : "";
    await tellPm(project, { id: `${firingId(name, due)}_failed`, text: `The schedule ${name} ${outcome}${words}` });
    return { ...firing, ok: false, outcome };
  }
}

/** Once for each time that the file is saved. */
async function tellOfUnreadable(project: Project, { file = "", line = 1, message, fix }: Problem): Promise<void> {
  const saved = ifPresent(() => statSync(ledgerPath(project, file)).ctimeMs);
  if (!saved) return;
  const id = firingId(scheduleName(file).slice(0, 40), Math.floor(saved));
  await tellPm(project, { id, text: `${file}:${line} keeps a schedule from firing: ${message} ${fix}` });
}

/**
 * Fires what is due by the wall clock. Times that were missed make one firing between them. A schedule moves on only
 * after it has acted, so a kill in between repeats an action that changes nothing the second time.
 */
export async function fireDue(caller: Project): Promise<Firing[]> {
  authorize(caller, "plan");
  await requireBaseCheckout(caller);
  const project = { ...caller, actor: AUTOMATION };
  return withScheduleLock(project, async () => {
    const { schedules, problems } = await readSchedules(project);
    for (const problem of problems) await tellOfUnreadable(project, problem);
    const firings: Firing[] = [];
    for (const schedule of schedules) {
      const due = dueOf(project, schedule);
      if (due === null || (due !== undefined && due > Date.now())) continue;
      if (due !== undefined) firings.push(await fire(project, schedule, due));
      if (schedule.at) removeFile(ledgerPath(project, schedule.file));
      else advance(project, schedule, Date.now());
    }
    return firings;
  });
}

/** When `fireDue` next has something to do. It takes no lock and wakes no watcher. */
export async function nextFiring(project: Project): Promise<number | undefined> {
  if (!(await isBaseCheckedOut(project))) return undefined;
  const { schedules, problems } = await readSchedules(project);
  for (const problem of problems) await tellOfUnreadable(project, problem);
  const times = schedules
    .map((schedule) => dueOf(project, schedule))
    .flatMap((due) => (due === null ? [] : (due ?? 0)));
  return times.length > 0 ? Math.min(...times) : undefined;
}
