import { basename } from "node:path";
import { openProject, type Project } from "#core/project/project.ts";
import { knownProjects } from "#core/project/state-folder.ts";
import { refuse } from "#system/problems.ts";
import { buildId } from "#system/self.ts";
import type { Machine } from "./contract.ts";

/** Any project of this user by its id, or `home` for the one that is served. */
export async function projectNamed(home: Project, id: string): Promise<Project> {
  if (id === "home" || id === home.id) return home;
  const root = knownProjects().find((known) => known.id === id)?.root;
  if (!root)
    refuse("unknown-project", "This machine has no such project.", "Choose another, or in its folder run: team status");
  return openProject({ cwd: root, actor: home.actor, observer: home.observer });
}

export function machineView(home: Project): Machine {
  const projects = knownProjects().map(({ id, root }) => ({ id, root, name: basename(root) }));
  return { home: home.id, build: buildId, projects: projects.sort((a, b) => a.name.localeCompare(b.name)) };
}
