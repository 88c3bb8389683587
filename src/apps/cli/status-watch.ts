import { setTimeout } from "node:timers/promises";
import { overviewFolders, readStatus, type Status } from "#core/overview/status.ts";
import { type Project, reopenProject } from "#core/project/project.ts";
import { problemsOf } from "#system/problems.ts";
import { waitFor } from "#system/watch.ts";
import { canRedraw, LiveView } from "./live-view.ts";
import { formatProblem, printAnswer } from "./output.ts";
import { statusText } from "./status-text.ts";
import { stdoutDelivered } from "./stdout.ts";

const BETWEEN_DRAWS_MS = 100;

/** Redraws on a terminal. Elsewhere it prints the status again, as text or one line of JSON, each time it changes. */
export async function watchStatus(opened: Project, asJson: boolean): Promise<undefined> {
  const view = !asJson && canRedraw(process.stdout) ? new LiveView(process.stdout) : undefined;
  let project = opened;
  let printed: string | undefined;
  const read = async (): Promise<Status> => {
    project = await reopenProject(project);
    return readStatus(project);
  };
  const draw = async (): Promise<true | undefined> => {
    const answer = await read().then(
      (status) => ({ ok: true, json: status, text: statusText(status) }),
      // A config that is half typed must not close the console.
      (error) => {
        const problems = problemsOf(error);
        return { ok: false, json: { problems }, text: problems.map((problem) => formatProblem(problem)).join("\n") };
      },
    );
    const content = JSON.stringify(answer.json);
    if (view) view.show(answer.text);
    else if (content !== printed) printAnswer({ ...answer, text: `${answer.text}\n` }, asJson);
    printed = content;
    await setTimeout(BETWEEN_DRAWS_MS);
    return (await stdoutDelivered()) ? undefined : true;
  };
  await waitFor(draw, { folders: () => overviewFolders(project), pollMs: 2000 });
}
