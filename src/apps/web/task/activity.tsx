import { Clock } from "lucide-preact";
import type { JSX } from "preact";
import type { Crew, Job } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { StateDot, stateText } from "../ui/badges.tsx";
import { Spinner } from "../ui/states.tsx";

const JOB_TITLES = { review: "Reviewing", merge: "Merging", revert: "Reverting" };

export interface Happening {
  seat?: Crew["seats"][number];
  running?: Crew["running"][number];
  job?: Job;
  queued: boolean;
}

/** What is being done about a task at this moment. */
export function useHappening(id: string): Happening {
  const project = useProject();
  const crew = useView(project, "crew").view;
  return {
    seat: crew?.seats.find(({ task }) => task === id),
    running: crew?.running.find(({ tasks }) => tasks.includes(id)),
    job: useView(project, "jobs").view?.find(({ task, outcome }) => task === id && !outcome),
    queued: crew?.queued.includes(id) === true,
  };
}

export function Activity({ seat, running, job, queued }: Happening): JSX.Element | null {
  if (running || job) {
    return (
      <p class="activity">
        <Spinner /> <b>{JOB_TITLES[job?.kind ?? "review"]}</b> <span class="clip">{running?.command}</span>
      </p>
    );
  }
  if (seat) {
    const what = seat.detail ?? seat.doing;
    return (
      <p class="activity" title={what}>
        <StateDot seat={seat} /> {!(what && seat.state === "working") && <b>{stateText(seat)}</b>}{" "}
        <span class="clip">{what}</span>
      </p>
    );
  }
  return queued ? (
    <p class="activity">
      <Clock /> <b>Queued</b>
    </p>
  ) : null;
}
