import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { KnownProject } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { lazy } from "../ui/lazy.tsx";
import { audio, chime } from "./audio.ts";
import { calling, readReplies, sounds, useArrivals } from "./state.ts";

const CallPanel = lazy(async () => (await import("./call-panel.tsx")).CallPanel);

/** In hertz, most urgent first. */
const TUNES = { broke: [392, 294], needs: [587, 784, 587], chat: [784], landed: [523, 659, 784] };

function Sounds({ project }: { project: string }): null {
  useArrivals(
    useView(project, "notices").view,
    ({ key }) => key,
    (fresh) => {
      const tune = Object.entries(TUNES).find(([name]) => fresh.some(({ category }) => category === name));
      if (tune && !calling.value) chime(...tune[1]);
    },
  );
  return null;
}

/** What goes on whichever page shows: a call, and the sounds for news. */
export function Away({ projects }: { projects: KnownProject[] }): JSX.Element {
  useEffect(() => {
    // After a reload, sound is allowed again at the first click.
    if (!sounds.value && !readReplies.value) return;
    addEventListener("click", audio);
    return () => removeEventListener("click", audio);
  }, [sounds.value, readReplies.value]);
  return (
    <>
      {calling.value && (
        <div class="call-place">
          <CallPanel {...calling.value} />
        </div>
      )}
      {sounds.value && projects.map(({ id }) => <Sounds key={id} project={id} />)}
    </>
  );
}
