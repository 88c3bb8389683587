import { ChevronRight } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { Link } from "wouter-preact";
import type { TaskView } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { Avatar, PriorityMark, STATUS, StatusIcon } from "../ui/badges.tsx";
import { sentence } from "../ui/format.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Pending } from "../ui/states.tsx";
import { Activity, useHappening } from "./activity.tsx";
import { Attempts } from "./attempts.tsx";
import { Claim, Evidence, Findings } from "./evidence.tsx";
import { Log } from "./gate-log.tsx";
import { TaskActions } from "./task-actions.tsx";
import { Thread } from "./thread.tsx";

const Changes = lazy(async () => (await import("./changes.tsx")).Changes);

export function Crumb({ label, parts }: { label: string; parts: string[] }): JSX.Element {
  return (
    <Link class="crumb" href={pagePath(useProject(), ...parts)}>
      {label} <ChevronRight />
    </Link>
  );
}

function Fact({ name, children }: { name: string; children: ComponentChildren }): JSX.Element | null {
  return children ? (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  ) : null;
}

function costOf({ inputTokens, outputTokens, cost }: NonNullable<TaskView["usage"]>): string {
  const tokens = `${(inputTokens + outputTokens).toLocaleString("en", { notation: "compact" })} tokens`;
  return cost === undefined ? tokens : `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)} · ${tokens}`;
}

function Facts({ task, deps, usage, rounds }: TaskView): JSX.Element {
  const project = useProject();
  const dependencies = deps.map(({ id, status }) => (
    <Link class="row" key={id} href={pagePath(project, "tasks", id)}>
      {status && <StatusIcon status={status} />} {id}
    </Link>
  ));
  return (
    <dl class="facts">
      <Fact name="Status">
        <StatusIcon status={task.status} /> {STATUS[task.status].title}
      </Fact>
      <Fact name="Priority">
        <PriorityMark priority={task.priority} /> {sentence(task.priority)}
      </Fact>
      <Fact name="Agent">
        {task.agent && (
          <>
            <Avatar name={task.agent} /> {task.agent}
          </>
        )}
      </Fact>
      <Fact name="Depends on">{deps.length > 0 && dependencies}</Fact>
      <Fact name="Labels">{task.labels.join(", ")}</Fact>
      <Fact name="Scope">{task.scope.join(", ")}</Fact>
      <Fact name="Rework">{rounds > 0 && `Round ${rounds}`}</Fact>
      <Fact name="Cost">{usage && costOf(usage)}</Fact>
    </dl>
  );
}

function Overview(view: TaskView): JSX.Element {
  const { task, report, review, brief } = view;
  const { running } = useHappening(task.id);
  return (
    <>
      {running && <Log id={task.id} />}
      {(report || review) && (
        <div class="pair">
          <Claim report={report} />
          <Evidence {...view} />
        </div>
      )}
      <Findings {...view} />
      <Section title="Brief">
        <div class="panel panel-body">
          {brief.trim() ? <Markdown text={brief} /> : <p class="faint">It is empty.</p>}
        </div>
      </Section>
      <Thread {...view} />
    </>
  );
}

const TABS: Record<string, (view: TaskView) => JSX.Element> = {
  overview: (view) => <Overview {...view} />,
  changes: (view) => <Changes {...view} />,
  log: ({ task }) => <Log id={task.id} />,
  attempts: ({ task }) => <Attempts id={task.id} />,
};

function TaskBody({ view, tab }: { view: TaskView; tab: string }): JSX.Element {
  const project = useProject();
  const { task, review, note } = view;
  const counts: Record<string, number | undefined> = {
    changes: review?.stale ? 0 : review?.diffstat.files,
    attempts: review?.attempts.length,
  };
  return (
    <>
      <div class="stack">
        <h2 class="title">{task.title}</h2>
        <Facts {...view} />
        {note && <p class="notice">{sentence(note)}</p>}
        <Activity {...useHappening(task.id)} />
        <nav class="tabs" aria-label="Task">
          {Object.keys(TABS).map((name) => (
            <Link
              key={name}
              href={pagePath(project, "tasks", task.id, ...(name === "overview" ? [] : [name]))}
              aria-current={name === tab ? "page" : undefined}
            >
              {sentence(name)} {Boolean(counts[name]) && <span class="chip">{counts[name]}</span>}
            </Link>
          ))}
        </nav>
      </div>
      {TABS[tab]?.(view)}
    </>
  );
}

export function TaskPage({ id, tab = "" }: { id: string; tab?: string }): JSX.Element {
  const loaded = useView(useProject(), "task", id);
  const { view } = loaded;
  return (
    <Page
      title={view?.task.id ?? id}
      trail={<Crumb label="Board" parts={["board"]} />}
      tools={view && <TaskActions {...view} />}
    >
      {view ? <TaskBody view={view} tab={Object.hasOwn(TABS, tab) ? tab : "overview"} /> : <Pending of={loaded} />}
    </Page>
  );
}
