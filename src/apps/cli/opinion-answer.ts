import type { Project } from "#core/project/project.ts";
import { giveOpinion, type Opinion } from "#features/pulse/opinion.ts";
import { type Answer, changed } from "./output.ts";

/** For an agent that was started to read this task, `approve` and `rework` are its answer. For anyone else, nothing. */
export function opinionAnswer(
  project: Project,
  id: string,
  verdict: Opinion["verdict"],
  text = "",
): Answer | undefined {
  if (!giveOpinion(project, id, verdict, text)) return undefined;
  return { json: { opinion: { verdict, text } }, text: changed(`Your opinion of ${id} is stored. You are done.`) };
}
