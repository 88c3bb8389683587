import { existsSync } from "node:fs";
import { makeFolder } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { selfCommand } from "#system/self.ts";
import { type Project, statePath } from "../project/project.ts";
import type { Harness } from "./harness.ts";
import { modelSettings } from "./model/settings.ts";

export function transcriptsFolder(project: Project): string {
  return statePath(project, "transcripts");
}

/** Once the built-in agent has run in a project, LLM_API_KEY is its key, and no gate gets to see it. */
export function withoutModelKey(project: Project): NodeJS.ProcessEnv {
  return existsSync(transcriptsFolder(project)) ? { LLM_API_KEY: undefined } : {};
}

/** The built-in agent. It reads its own mail between steps, and a new launch goes on from its transcript. */
export const apiHarness: Harness = {
  program: process.execPath,
  interactive: false,
  async launch({ project, env, model, resume, readOnly }) {
    // A missing key is a refusal of the dispatch, and not a worker that dies.
    modelSettings(env, model);
    makeFolder(transcriptsFolder(project));
    const session = resume ?? timeId();
    return { command: selfCommand("run-agent", session, ...(readOnly ? ["--read-only"] : [])), session };
  },
};
