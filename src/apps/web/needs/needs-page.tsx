import { ArrowRight, CircleCheck } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { KnownProject, ShownNeed } from "#apps/server/board/contract.ts";
import { type Loaded, useView, useViews } from "../data/live.ts";
import { ProjectContext, pagePath, useProject } from "../data/project.ts";
import { Button } from "../ui/controls.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { kindOf, NeedCard } from "./need-card.tsx";

const PAGE = 20;

interface Placed {
  need: ShownNeed;
  project: KnownProject;
}

/** The needs of every project on this machine, most blocking first. */
export function useAllNeeds(): { own: Placed[]; withPm: Placed[]; here?: Loaded<unknown>; several: boolean } {
  const current = useProject();
  const projects = useView("home", "machine").view?.projects ?? [];
  const views = useViews(
    projects.map(({ id }) => id),
    "needs",
  );
  const all = projects
    .flatMap((project, at) => views[at]?.view?.map((need) => ({ need, project })) ?? [])
    .sort((a, b) => b.need.blocks - a.need.blocks);
  return {
    own: all.filter(({ need }) => !need.withPm),
    withPm: all.filter(({ need }) => need.withPm),
    here: views[projects.findIndex(({ id }) => id === current)],
    several: projects.length > 1,
  };
}

function NeedList({ needs, named }: { needs: Placed[]; named: boolean }): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  return (
    <div class="stack">
      {needs.slice(0, limit).map(({ need, project }) => (
        <ProjectContext.Provider key={project.id + need.key} value={project.id}>
          <NeedCard need={need} projectName={named ? project.name : undefined} />
        </ProjectContext.Provider>
      ))}
      {needs.length > limit && <Button label="Show more" run={() => setLimit(limit + PAGE)} />}
    </div>
  );
}

export function NeedsPage(): JSX.Element {
  const { own, withPm, here, several } = useAllNeeds();
  return (
    <Page title="Needs you">
      {here && !here.view && <Pending of={here} />}
      {own.length > 0 && <NeedList needs={own} named={several} />}
      {own.length === 0 && here?.view !== undefined && (
        <Empty
          icon={CircleCheck}
          title="Nothing needs you"
          hint="Holds, questions and stuck agents show here, from every project."
        />
      )}
      {withPm.length > 0 && (
        <Section title="With the PM" hint="The PM will see to these, unless you are quicker.">
          <NeedList needs={withPm} named={several} />
        </Section>
      )}
    </Page>
  );
}

/** The most blocking need, above the board. */
export function NeedsStrip(): JSX.Element | null {
  const project = useProject();
  const [first, ...others] = useAllNeeds().own;
  if (!first) return null;
  const { kind, task, title, message } = first.need;
  const [label, tone] = kindOf(first.need);
  return (
    <div class="strip">
      <Link href={pagePath(project, "needs")}>
        <span class={`badge tone-${tone}`}>{label}</span>
        {first.project.id !== project && <b>{first.project.name}</b>}
        <span class="clip grow">{kind === "hold" ? `${task} · ${title}` : message}</span>
        <b>{others.length > 0 ? `${others.length + 1} need you` : "Needs you"}</b>
        <ArrowRight />
      </Link>
    </div>
  );
}
