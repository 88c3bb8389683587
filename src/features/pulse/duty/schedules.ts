import { SCHEDULES_FOLDER } from "#core/project/ledger-paths.ts";
import { ledgerPath } from "#core/project/project.ts";
import { listFolder } from "#system/files.ts";
import type { Duty } from "../duties.ts";

/** Timers stand still while a machine sleeps, so the first look after it wakes goes by the wall clock. */
export const SCHEDULES: Duty = {
  name: "Firing schedules",
  folders: (project) => [ledgerPath(project, SCHEDULES_FOLDER)],
  async run({ project }) {
    if (listFolder(ledgerPath(project, SCHEDULES_FOLDER)).length === 0) return undefined;
    const { fireDue, nextFiring } = await import("#features/schedule/fire.ts");
    const due = await nextFiring(project);
    if (due === undefined || due > Date.now()) return due;
    for (const { name, outcome } of await fireDue(project)) project.observer.notice(`The schedule ${name} ${outcome}.`);
    return nextFiring(project);
  },
};
