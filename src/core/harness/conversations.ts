import { existsSync } from "node:fs";
import { readJson, writeJson } from "#system/files.ts";
import { statePath } from "../project/project.ts";
import type { Launch } from "./harness.ts";

/** What one launch must know of a conversation from earlier ones. */
export interface Conversation {
  transcript: string;
  /** In US dollars, where the CLI counts only for as long as its process lives. */
  cost?: number;
}

function conversationFile({ project, seat }: Launch, session: string): string {
  return statePath(project, "conversations", seat, `${encodeURIComponent(session)}.json`);
}

export function rememberConversation(launch: Launch, session: string, conversation: Conversation): void {
  writeJson(conversationFile(launch, session), conversation, { durable: false });
}

export function resumedConversation(launch: Launch): Conversation | undefined {
  try {
    return launch.resume ? readJson<Conversation>(conversationFile(launch, launch.resume)) : undefined;
  } catch {
    // Cut short by a power failure.
    return undefined;
  }
}

/** The conversation to resume, unless its transcript is gone: the CLI would then exit, where a new one does the job. */
export function resumable(launch: Launch): string | undefined {
  return existsSync(resumedConversation(launch)?.transcript ?? "") ? launch.resume : undefined;
}
