import { Compass } from "lucide-preact";
import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { Link, Redirect, Route, Switch, useLocation } from "wouter-preact";
import type { Machine } from "#apps/server/board/contract.ts";
import { BoardPage } from "../board/board-page.tsx";
import { ChatDock, ChatPage } from "../chat/chat.tsx";
import { problemsIn } from "../data/api.ts";
import { connection, useView } from "../data/live.ts";
import { ProjectContext, pagePath, useProject } from "../data/project.ts";
import { NeedsPage, useAllNeeds } from "../needs/needs-page.tsx";
import { CrewPage } from "../pages/crew-page.tsx";
import { DecisionsPage } from "../pages/decisions-page.tsx";
import { SettingsPage } from "../pages/settings-page.tsx";
import { TerminalPage } from "../pages/terminal-page.tsx";
import { EditTaskPage, NewTaskPage } from "../task/editor.tsx";
import { TaskPage } from "../task/task-page.tsx";
import { Dialogs } from "../ui/dialog.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending, Spinner } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Away } from "../voice/away.tsx";
import { JobNews } from "./job-news.ts";
import { dockOpen, hasRoomForDock, pageTitle } from "./preferences.ts";
import { useShortcuts } from "./shortcuts.tsx";
import { ProjectPicker, Sidebar } from "./sidebar.tsx";

function Pages(): JSX.Element {
  const project = useProject();
  const [path] = useLocation();
  const [error, reset] = useErrorBoundary();
  useLayoutEffect(reset, [path]);
  if (error) return <Pending of={{ problems: problemsIn(error) }} />;
  return (
    <Switch>
      <Route path="/p/:project/needs" component={NeedsPage} />
      <Route path="/p/:project/board" component={BoardPage} />
      <Route path="/p/:project/new" component={NewTaskPage} />
      <Route path="/p/:project/tasks/:id/edit">{({ id }) => <EditTaskPage key={id} id={id} />}</Route>
      <Route path="/p/:project/tasks/:id/:tab?">{({ id, tab }) => <TaskPage key={id} id={id} tab={tab} />}</Route>
      <Route path="/p/:project/chat/:seat?">{({ seat = "pm" }) => <ChatPage seat={seat} />}</Route>
      <Route path="/p/:project/terminal/:seat">{({ seat }) => <TerminalPage name={seat} />}</Route>
      <Route path="/p/:project/crew" component={CrewPage} />
      <Route path="/p/:project/decisions" component={DecisionsPage} />
      <Route path="/p/:project/settings" component={SettingsPage} />
      <Route path="/p/:project/:rest/*?">
        <Page title="Not found">
          <Empty icon={Compass} title="There is no such page">
            <Link href={pagePath(project, "board")}>Go to the board</Link>
          </Empty>
        </Page>
      </Route>
      <Redirect to={pagePath(project, "board")} replace />
    </Switch>
  );
}

function Shell({ projects }: Machine): JSX.Element {
  const project = useProject();
  const onChatPage = useLocation()[0].split("/")[3] === "chat";
  const needs = useAllNeeds().own.length;
  const name = projects.find(({ id }) => id === project)?.name;
  useShortcuts(project);
  document.title = `${needs ? `(${needs}) ` : ""}${[pageTitle.value, name, "team"].filter(Boolean).join(" · ")}`;
  return (
    <div class="shell">
      <Sidebar projects={projects} needs={needs} />
      <main>
        {projects.length > 1 && <ProjectPicker projects={projects} />}
        <Pages key={project} />
      </main>
      {hasRoomForDock.value && dockOpen.value && !onChatPage && <ChatDock key={project} />}
      <Away projects={projects} />
      {projects.map(({ id }) => (
        <JobNews key={id} project={id} />
      ))}
    </div>
  );
}

function ConnectionNotice(): JSX.Element | null {
  if (connection.value !== "lost") return null;
  return (
    <p class="connection" role="status">
      <Spinner /> The server does not answer. Reconnecting…
    </p>
  );
}

export function App(): JSX.Element {
  const machine = useView("home", "machine");
  const { view } = machine;
  const [, scope, named] = useLocation()[0].split("/");
  const build = useRef<string>();
  build.current ??= view?.build;
  // The server came back as another version, whose modules this page cannot load.
  if (view && view.build !== build.current) location.reload();
  return (
    <>
      <ConnectionNotice />
      {view ? (
        <ProjectContext.Provider value={scope === "p" && named && named !== "home" ? named : view.home}>
          <Shell {...view} />
        </ProjectContext.Provider>
      ) : (
        <Pending of={machine} />
      )}
      <Dialogs />
      <Toasts />
    </>
  );
}
