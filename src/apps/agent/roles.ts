import { z } from "zod";
import { taskDiff } from "#core/landing/task-diff.ts";
import type { Project } from "#core/project/project.ts";
import { giveOpinion, type Opinion } from "#features/pulse/opinion.ts";
import { ownTask } from "#features/teamshare/subtasks.ts";
import { READING_TOOLS, WRITING_TOOLS } from "./file-tools.ts";
import { MAIL_TOOLS } from "./mail-tools.ts";
import { SUBTASK_TOOLS, TASK_TOOLS } from "./task-tools.ts";
import { type Tool, tool } from "./tool.ts";
import { WORK_TOOLS } from "./work-tools.ts";

export interface Role {
  name: "worker" | "reviewer" | "pm";
  instructions: string;
  tools: Tool[];
}

const NO_SHELL = "You have no shell. Wherever your instructions name a command, use the tool that does the same.";

function opinionTool(name: string, description: string, verdict: Opinion["verdict"]): Tool {
  return tool(name, description, z.object({ reason: z.string() }), async ({ reason }, place) => {
    place.finished = giveOpinion(place.project, (await ownTask(place.project)).id, verdict, reason);
    return place.finished ? "Noted." : "Your opinion is no longer asked for.";
  });
}

const JUDGING_TOOLS: Tool[] = [
  tool("read_diff", "Read the change that you are to judge.", z.object({}), async (_, { project }) =>
    taskDiff(project, await ownTask(project)),
  ),
  opinionTool("approve", "Say that the change is right, and why.", "accept"),
  opinionTool("send_back", "Say that the change is wrong, and what to change.", "send-back"),
];

export function roleOf({ actor }: Project, readOnly: boolean): Role {
  const reading = [...READING_TOOLS, ...TASK_TOOLS, ...MAIL_TOOLS];
  if (actor.name === "pm") return { name: "pm", instructions: `${NO_SHELL} Mail is brought to you.`, tools: reading };
  if (readOnly) return { name: "reviewer", instructions: NO_SHELL, tools: [...reading, ...JUDGING_TOOLS] };
  const instructions = `You are a software engineer with one task, in a git worktree of your own. ${NO_SHELL}
Break the task into 3 to 8 real subtasks with create_subtask, and tick each off with update_subtask.
Read before you edit. Note milestones with add_comment. Call run_gates until it passes, then update_task, which commits for you.`;
  return { name: "worker", instructions, tools: [...reading, ...SUBTASK_TOOLS, ...WRITING_TOOLS, ...WORK_TOOLS] };
}
