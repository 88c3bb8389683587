import type { News } from "./events.ts";
import type { Look } from "./look.ts";

/** What has happened between two looks that no action of the engine's has told. */
export function newsBetween(before: Look | undefined, { state, status }: Look): News[] {
  const knownReports = new Set(before?.state.tasks.map(({ report, unapplied }) => !unapplied && report));
  const knownNeeds = new Set(before?.status.needs.map(({ key }) => key));
  const reports = state.tasks.filter(
    ({ report, unapplied }) => before && report && !unapplied && !knownReports.has(report),
  );
  return [
    ...reports.map(({ id }): News => ({ kind: "reported", task: id, text: `${id} is reported.` })),
    ...status.needs
      .filter(({ key }) => !knownNeeds.has(key))
      .map(
        ({ kind, task, seat, message, next }): News => ({ kind: "need", need: kind, task, seat, text: message, next }),
      ),
  ];
}
