import { z } from "zod";
import { batchOf } from "#core/harness/mail-text.ts";
import { markReadById } from "#core/mail/inbox.ts";
import { waitForMail } from "#core/mail/mailbox.ts";
import { send } from "#core/mail/send.ts";
import { askTimeoutMs } from "#features/teamshare/settings.ts";
import { type Tool, tool, type Workplace } from "./tool.ts";

async function waitForAnswer({ project }: Workplace): Promise<string> {
  const timeoutMs = askTimeoutMs();
  const finish = project.observer.step("Waiting for an answer");
  const mail = await waitForMail(project, project.actor.name, { timeoutMs }).finally(finish);
  if (mail.length === 0)
    return `No answer within ${timeoutMs / 1000} seconds. Go on if you can, or report that you are blocked.`;
  const { ids, text } = batchOf(project, mail);
  markReadById(project, ids);
  return text;
}

export const MAIL_TOOLS: Tool[] = [
  tool(
    "ask_human",
    "Ask a question. Then call wait_for_answer, or go on meanwhile.",
    z.object({ question: z.string() }),
    async (input, { project }) => {
      await send(project, { to: project.actor.name === "pm" ? "owner" : "pm", text: input.question, question: true });
      return "Asked.";
    },
  ),
  tool("wait_for_answer", "Wait for the answer to your question.", z.object({}), (_, place) => waitForAnswer(place)),
  tool(
    "send_message",
    "Send a message to a seat, or answer one.",
    z.object({ to: z.string(), text: z.string() }),
    async (input, { project }) => {
      await send(project, input);
      return "Sent.";
    },
  ),
];
