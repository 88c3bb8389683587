import { readDecisions } from "#core/ledger/decisions.ts";
import { readContext } from "#core/mail/context.ts";
import type { Project } from "#core/project/project.ts";
import { refuse } from "#system/problems.ts";
import { version } from "#system/self.ts";
import { noticesOf } from "../push/notices.ts";
import { cardsView, crewView, needsView } from "./board-views.ts";
import { chatView } from "./chat-view.ts";
import type { LiveViewName, ViewName, Views } from "./contract.ts";
import { diffView } from "./diff-view.ts";
import { hubView } from "./hub-views.ts";
import { jobsOf } from "./jobs.ts";
import { machineView } from "./projects.ts";
import { readScene, type Scene } from "./scene.ts";
import { attemptsView, logView, taskView } from "./task-views.ts";

type View<T> = (project: Project, of: string, scene: () => Promise<Scene>) => T | Promise<T>;

/** Only these views wait for the whole ledger to be read. */
function ofScene<T>(view: (scene: Scene) => T | Promise<T>): View<T> {
  return async (_project, _of, scene) => view(await scene());
}

const VIEWS: { [Name in ViewName]: View<Views[Name]> } = {
  machine: machineView,
  cards: ofScene(cardsView),
  crew: ofScene(crewView),
  jobs: jobsOf,
  needs: ofScene(needsView),
  task: taskView,
  attempts: attemptsView,
  log: logView,
  diff: diffView,
  chat: chatView,
  hub: hubView,
  voice: ({ config }) => ({ tts: !!config.tts, stt: !!config.stt, publicUrl: config.publicUrl }),
  notices: ofScene((scene) => noticesOf(scene).map(({ key, category }) => ({ key, category }))),
  notes: (project) => readContext(project).reverse(),
  decisions: (project) => readDecisions(project).reverse(),
  config: ({ root, config }) => ({
    Folder: [root],
    "Base branch": [config.base],
    Landing: [config.land],
    Setup: config.setup ? [config.setup.run] : [],
    Gates: config.gates.map(({ run }) => run),
    "Workers at once": [String(config.limits.workers)],
    "Rounds of rework": [String(config.limits.rework)],
    "Version of team": [version],
  }),
};

export const LIVE_VIEWS = Object.keys(VIEWS).filter((name) => name !== "diff") as LiveViewName[];

export function readView(project: Project, name: string, of: string, scene = () => readScene(project)): unknown {
  if (Object.hasOwn(VIEWS, name)) return VIEWS[name as ViewName](project, of, scene);
  return refuse("unknown-view", `There is no view ${name}.`, `The views are: ${Object.keys(VIEWS).join(", ")}.`);
}
