import { type Project, reopenProject, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { readJson, writeJson } from "#system/files.ts";
import { oneLine } from "#system/text.ts";
import { httpUrl, LOOPBACK, runningServer, usualPort } from "./address.ts";
import { tunnelStatus } from "./tunnel.ts";

export interface HubSettings {
  name: string;
  publicUrl: string | null;
  /** The address that reaches the hub from furthest away. */
  url: string;
}

function settingsFile(project: Project): string {
  return statePath(project, "hub", "settings.json");
}

export function hubName(project: Project): string {
  return readJson<{ name: string }>(settingsFile(project))?.name || project.name;
}

/** The address that stays the same from day to day, as a tunnel's does not. */
export function lastingUrl(project: Project): string {
  return project.config.publicUrl ?? httpUrl(runningServer(project)?.host ?? LOOPBACK, usualPort(project));
}

export function hubSettings(project: Project): HubSettings {
  const url = tunnelStatus(project).url ?? lastingUrl(project);
  return { name: hubName(project), publicUrl: project.config.publicUrl ?? null, url };
}

/** An empty text puts a setting back to its default. */
export async function changeHubSettings(
  project: Project,
  { name, publicUrl }: { name?: string; publicUrl?: string },
): Promise<HubSettings> {
  authorize(project, "manageHub");
  if (publicUrl !== undefined) {
    const { setConfigValue } = await import("#core/project/config-edit.ts");
    await setConfigValue(project, "publicUrl", publicUrl || undefined);
  }
  if (name !== undefined) writeJson(settingsFile(project), { name: oneLine(name, 60) });
  return hubSettings(await reopenProject(project));
}
