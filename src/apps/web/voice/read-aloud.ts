import type { ChatMessage } from "#apps/server/board/contract.ts";
import { sentencesOf } from "./sentences.ts";
import { speakerOf } from "./speaker.ts";
import { reading } from "./state.ts";

let last = Promise.resolve();

async function read(project: string, { id, text }: ChatMessage, hasEngine: boolean): Promise<void> {
  const stop = new AbortController();
  const speaker = speakerOf(project, hasEngine);
  const sentences = sentencesOf(text);
  reading.value = { id, stop };
  try {
    for (const [at, sentence] of sentences.entries()) {
      if (stop.signal.aborted) break;
      const said = speaker.say(sentence, stop.signal);
      const next = sentences[at + 1];
      if (next) speaker.prepare(next);
      await said;
    }
  } finally {
    reading.value = undefined;
  }
}

/** Reads a message aloud, after any that is being read. */
export function readAloud(project: string, message: ChatMessage, hasEngine: boolean): Promise<void> {
  const done = last.then(() => read(project, message, hasEngine));
  last = done.catch(() => {});
  return done;
}
