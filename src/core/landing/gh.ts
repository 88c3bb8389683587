import { childEnvironment } from "#system/environment.ts";
import { exec } from "#system/exec.ts";
import { gitOptional } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";

const TIMEOUT_MS = 120_000;

export interface PullRequest {
  url: string;
  state: "OPEN" | "MERGED" | "CLOSED";
  headRefOid: string;
  mergeCommit: { oid: string } | null;
}

/** Runs GitHub's CLI on the configured remote, and refuses in the forge's own words. */
export async function gh(project: Project, args: string[], input?: string): Promise<string> {
  const url = await gitOptional(project.root, ["remote", "get-url", project.config.remote]);
  // Left to itself, gh prefers a remote named upstream.
  const repository = url && /^(https?:\/\/|ssh:\/\/|git@)/.test(url) ? { GH_REPO: url } : {};
  const env = childEnvironment({
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    CLICOLOR_FORCE: undefined,
    ...repository,
  });
  const { exitCode, stdout, stderr } = await exec("gh", args, { cwd: project.root, env, input, timeoutMs: TIMEOUT_MS });
  if (exitCode === 0) return stdout.toString().trim();
  const message = `gh ${args.slice(0, 2).join(" ")} failed: ${projectRedactor(project)(stderr).trim()}`;
  return refuse("forge", message, "Mend what it reports, then run the same command again. To sign in: gh auth login");
}

/** By its address or its branch. Undefined when the branch has none. */
export async function viewPullRequest(project: Project, which: string): Promise<PullRequest | undefined> {
  try {
    return JSON.parse(await gh(project, ["pr", "view", which, "--json", "url,state,headRefOid,mergeCommit"]));
  } catch (error) {
    if (/no (open )?pull requests? found/i.test(String(error))) return undefined;
    throw error;
  }
}
