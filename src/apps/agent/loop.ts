import { readFileSync, realpathSync } from "node:fs";
import { reportTask } from "#core/crew/report.ts";
import { recordUsage } from "#core/crew/work-record.ts";
import { describeCall } from "#core/harness/inside/channel.ts";
import { batchOf } from "#core/harness/mail-text.ts";
import { argumentsOf, connectModel, type ToolCall } from "#core/harness/model/client.ts";
import { modelSettings, numberFrom } from "#core/harness/model/settings.ts";
import { markRead } from "#core/mail/inbox.ts";
import { unreadMail, waitForMail } from "#core/mail/mailbox.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { errorText, refuse } from "#system/problems.ts";
import type { Redactor } from "#system/redact.ts";
import { clip, oneLine, timestamp } from "#system/text.ts";
import { roleOf } from "./roles.ts";
import type { Tool, Workplace } from "./tool.ts";
import { readTranscript, saveTranscript, shortened } from "./transcript.ts";
import { commitAll } from "./work-tools.ts";

const DEFAULT_STEPS = 60;
const LONGEST_RESULT = 40_000;
const REMINDER =
  "Nothing is reported yet. Go on, or call update_task: in_review if you are done, blocked if you cannot be.";

export interface AgentRun {
  session: string;
  readOnly: boolean;
  /** Shows a line in the seat's window. */
  show(line: string): void;
}

async function resultOf(call: ToolCall, tools: Tool[], place: Workplace, show: AgentRun["show"]): Promise<string> {
  try {
    const tool = tools.find(({ name }) => name === call.function.name);
    if (!tool) return `Error: there is no such tool. The tools are: ${tools.map(({ name }) => name).join(", ")}.`;
    if (place.finished) return "Error: the task is reported already.";
    const input = argumentsOf(call, tool.input);
    show(`→ ${describeCall(tool.name, input)}`);
    return await tool.run(input, place);
  } catch (error) {
    const text = errorText(error);
    show(`  ${text}`);
    return `Error: ${text}`;
  }
}

/** A worker that stops without a report has not finished, and the task says so. */
async function giveUp(place: Workplace, why: string): Promise<void> {
  await commitAll(place, `Work on ${place.project.actor.task}`).catch(() => {});
  await reportTask(place.project, { blocked: true, summary: why });
}

/** The whole life of the built-in agent's process. */
export async function runAgent(project: Project, { session, readOnly, show: print }: AgentRun): Promise<void> {
  const { env } = process;
  const promptFile =
    env.TEAM_PROMPT_FILE ??
    refuse("not-a-seat", "The built-in agent runs in a seat.", "Give a seat `harness: api`, then: team dispatch ID");
  const place: Workplace = { project, cwd: realpathSync.native(project.cwd), finished: false };
  const seat = project.actor.name;
  const redact: Redactor = projectRedactor(project, place.cwd);
  const show = (line: string): void => print(oneLine(redact(line), 400));
  const model = connectModel(modelSettings(env, env.TEAM_MODEL), redact);
  const limit = numberFrom(env, "LLM_MAX_STEPS") ?? DEFAULT_STEPS;
  const { name: role, instructions, tools } = roleOf(project, readOnly);
  const transcript = readTranscript(project, session);
  const { messages, usage } = transcript;
  const save = (): void => saveTranscript(project, session, transcript);
  messages.push({ role: "user", content: redact(readFileSync(promptFile, "utf8")) });

  const takeMail = (): void => {
    const mail = unreadMail(project, seat);
    const { ids, text } = batchOf(project, mail);
    if (!text) return;
    messages.push({ role: "user", content: redact(text) });
    save();
    markRead(
      project,
      seat,
      mail.filter(({ id }) => ids.includes(id)),
    );
  };
  /** One request, and its tool calls. Gives the model's words if it made none. */
  const step = async (): Promise<string | undefined> => {
    takeMail();
    const reply = await model([{ role: "system", content: instructions }, ...shortened(messages)], tools);
    if (reply.text) show(reply.text);
    messages.push({
      ...reply.message,
      content: reply.message.content ?? "",
      tool_calls: reply.calls.length > 0 ? reply.calls : undefined,
    });
    for (const call of reply.calls) {
      const content = clip(redact(await resultOf(call, tools, place, show)), LONGEST_RESULT);
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
    usage.inputTokens += reply.usage.inputTokens;
    usage.outputTokens += reply.usage.outputTokens;
    save();
    recordUsage(project, { seat, task: project.actor.task }, session, usage);
    return reply.calls.length === 0 ? reply.text : undefined;
  };
  /** Works until the model has nothing more to do, and says why that was. */
  const turn = async (): Promise<string> => {
    let reminded = role !== "worker";
    for (let steps = 0; steps < limit && !place.finished; steps++) {
      const words = await step();
      if (words === undefined) continue;
      if (reminded) return `The model stopped without a report. Its last words: ${words}`;
      reminded = true;
      messages.push({ role: "user", content: REMINDER });
    }
    return `The built-in agent reached its limit of ${limit} steps.`;
  };

  const ending = await turn();
  if (role === "worker" && !place.finished) await giveUp(place, ending);
  while (role === "pm") {
    // A window that never changes would count as stalled.
    show(`Waiting for mail at ${timestamp()}.`);
    if ((await waitForMail(project, seat, { timeoutMs: project.config.limits.stall / 4 })).length > 0) await turn();
  }
}
