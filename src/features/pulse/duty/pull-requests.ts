import { AUTOMATION } from "#core/project/seats.ts";
import { exec } from "#system/exec.ts";
import { selfCommand } from "#system/self.ts";
import type { Duty } from "../duties.ts";
import { engineEnvironment, engineMark } from "../job.ts";

let lastLook = 0;

/** A merged one may have to go through the gates, so they are followed from a process of their own. */
export const PULL_REQUESTS: Duty = {
  name: "Following pull requests",
  async run({ project, snapshot, signal }) {
    const { land, limits } = project.config;
    const ids = [...snapshot.reviews].flatMap(([id, { pullRequest }]) => (pullRequest ? id : []));
    if (land !== "pr" || ids.length === 0 || !snapshot.baseCheckedOut) return undefined;
    if (Date.now() < lastLook + limits.watch) return lastLook + limits.watch;
    const [program, ...args] = selfCommand("follow-pull-requests", ...ids);
    const env = { ...engineEnvironment(engineMark(project, "pulse")), TEAM_SEAT: AUTOMATION.name };
    const { stdout, stderr } = await exec(program, args, { cwd: project.root, env, signal });
    for (const line of `${stderr}${stdout}`.split("\n").filter(Boolean)) project.observer.notice(line);
    lastLook = Date.now();
    return lastLook + limits.watch;
  },
};
