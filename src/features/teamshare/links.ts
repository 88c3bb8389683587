import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Observer, openProject, type Project } from "#core/project/project.ts";
import { AUTOMATION } from "#core/project/seats.ts";
import { knownProjects } from "#core/project/state-folder.ts";
import { autoLandMarker } from "#core/review/candidate.ts";
import { removeFile, writeAtomic } from "#system/files.ts";
import { Refusal, refuse } from "#system/problems.ts";
import { changeSettings, readSettings } from "./settings.ts";
import { remoteName } from "./sync/mirrors.ts";

export interface Link {
  projectId: string;
  path: string;
  autoLand: boolean;
}

export function listLinks(): Link[] {
  const clones = knownProjects();
  return Object.entries(readSettings().links).map(([projectId, { path, clone, autoLand }]) => ({
    projectId,
    path: clones.find(({ id }) => id === clone)?.root ?? path,
    autoLand,
  }));
}

function openFolder(typed: string, observer?: Observer): Promise<Project> {
  const cwd = resolve(typed.replace(/^~(?=\/|$)/, homedir()));
  if (!existsSync(cwd) || !statSync(cwd).isDirectory()) {
    refuse(
      "no-folder",
      `There is no folder ${cwd}.`,
      "Name the repository: team teamshare link --project ID --path DIR",
    );
  }
  return openProject({ cwd, observer, actor: AUTOMATION });
}

/** Reviews know nothing of links, so each repository is told which of its sources may land on the gates alone. */
function writeAutoLand(project: Project): void {
  const trusted = Object.entries(readSettings().links).filter(([, link]) => link.clone === project.id && link.autoLand);
  if (trusted.length === 0) removeFile(autoLandMarker(project));
  else writeAtomic(autoLandMarker(project), trusted.map(([projectId]) => `${remoteName(projectId, "")}\n`).join(""));
}

export async function unlink(projectId: string): Promise<Link | undefined> {
  const old = listLinks().find((link) => link.projectId === projectId);
  if (!old) return undefined;
  await changeSettings(({ links }) => delete links[projectId]);
  try {
    writeAutoLand(await openFolder(old.path));
  } catch (error) {
    // A repository that is gone has nothing to land.
    if (!(error instanceof Refusal)) throw error;
  }
  return old;
}

export async function link({ projectId, path, autoLand }: Link): Promise<Link> {
  const project = await openFolder(path);
  await unlink(projectId);
  await changeSettings(({ links }) => {
    links[projectId] = { path: project.root, clone: project.id, autoLand };
  });
  writeAutoLand(project);
  return { projectId, path: project.root, autoLand };
}

export function notLinked(projectId: string): Refusal {
  const message = `The TeamShare project ${projectId} is not linked to a repository, so its work is refused.`;
  return new Refusal([
    { code: "not-linked", message, fix: `Link it: team teamshare link --project ${projectId} --path DIR` },
  ]);
}

/** The repository in which a TeamShare project's work happens. `cwd` names one for this time only. */
export async function repositoryOf(projectId: string, observer: Observer, cwd?: string): Promise<Project> {
  if (cwd) return openFolder(cwd, observer);
  const found = listLinks().find((candidate) => candidate.projectId === projectId);
  if (!found) throw notLinked(projectId);
  const project = await openFolder(found.path, observer);
  if (found.autoLand && !existsSync(autoLandMarker(project))) writeAutoLand(project);
  return project;
}
