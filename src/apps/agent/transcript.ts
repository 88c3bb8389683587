import { join } from "node:path";
import { transcriptsFolder } from "#core/harness/api.ts";
import type { Usage } from "#core/harness/harness.ts";
import type { ChatMessage } from "#core/harness/model/client.ts";
import type { Project } from "#core/project/project.ts";
import { readJson, writeJson } from "#system/files.ts";

export interface Transcript {
  messages: ChatMessage[];
  usage: Usage;
}

/** About fifty thousand tokens of tool results are sent along. */
const RECENT_CHARACTERS = 200_000;

function transcriptFile(project: Project, session: string): string {
  return join(transcriptsFolder(project), `${session}.json`);
}

export function readTranscript(project: Project, session: string): Transcript {
  return readJson(transcriptFile(project, session)) ?? { messages: [], usage: { inputTokens: 0, outputTokens: 0 } };
}

export function saveTranscript(project: Project, session: string, transcript: Transcript): void {
  writeJson(transcriptFile(project, session), transcript, { mode: 0o600 });
}

/** The conversation without its older tool results, which the model can fetch again. */
export function shortened(messages: ChatMessage[]): ChatMessage[] {
  let room = RECENT_CHARACTERS;
  return messages
    .toReversed()
    .map((message) => {
      if (message.role === "tool") room -= message.content.length;
      return message.role === "tool" && room < 0 ? { ...message, content: "[An old result, left out.]" } : message;
    })
    .reverse();
}
