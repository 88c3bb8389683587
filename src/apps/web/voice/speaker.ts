import { apiPath, refusal, respond } from "../data/api.ts";
import { audio } from "./audio.ts";

export interface Speaker {
  /** Starts to synthesise what will be said next. */
  prepare: (text: string) => void;
  /** Resolves when the text has been said, or `signal` has stopped it. */
  say: (text: string, signal: AbortSignal) => Promise<void>;
  lower: (lowered: boolean) => void;
}

const LOWERED = 0.2;
const MOST_KEPT = 8;

function engineSpeaker(project: string): Speaker {
  const context = audio();
  const volume = context.createGain();
  volume.connect(context.destination);
  const sounds = new Map<string, Promise<AudioBuffer>>();
  const synthesise = async (text: string): Promise<AudioBuffer> => {
    const response = await respond(apiPath(project, "tts"), { method: "POST", body: JSON.stringify({ text }) });
    return context.decodeAudioData(await response.arrayBuffer()).catch(() => {
      const fix = "Check its address: team config get tts.url";
      throw refusal("engine", "The tts engine's answer is not sound that this browser can play.", fix);
    });
  };
  const prepare = (text: string): Promise<AudioBuffer> => {
    const sound = sounds.get(text) ?? synthesise(text);
    sound.catch(() => sounds.delete(text));
    sounds.delete(text);
    sounds.set(text, sound);
    for (const old of [...sounds.keys()].slice(0, -MOST_KEPT)) sounds.delete(old);
    return sound;
  };
  return {
    prepare,
    lower: (lowered) => volume.gain.setTargetAtTime(lowered ? LOWERED : 1, context.currentTime, 0.02),
    say: async (text, signal) => {
      const source = new AudioBufferSourceNode(context, { buffer: await prepare(text) });
      if (signal.aborted) return;
      source.connect(volume);
      source.start();
      await new Promise((resolve) => {
        source.onended = resolve;
        signal.addEventListener("abort", resolve);
      });
      if (signal.aborted) source.stop();
    },
  };
}

function noVoice(): Error {
  return refusal("no-voice", "This browser has no voice to speak with.", "Name an engine: team config set tts.url URL");
}

const browserSpeaker: Speaker = {
  prepare: () => {},
  // The browser cannot change the volume in the middle of a sentence.
  lower: (lowered) => globalThis.speechSynthesis?.[lowered ? "pause" : "resume"](),
  say: (text, signal) =>
    new Promise((resolve, reject) => {
      if (!globalThis.speechSynthesis) throw noVoice();
      const utterance = new SpeechSynthesisUtterance(text);
      utterance.onend = () => resolve();
      utterance.onerror = ({ error }) => (["canceled", "interrupted"].includes(error) ? resolve() : reject(noVoice()));
      signal.addEventListener("abort", () => speechSynthesis.cancel());
      speechSynthesis.resume();
      speechSynthesis.speak(utterance);
    }),
};

export function speakerOf(project: string, hasEngine: boolean): Speaker {
  return hasEngine ? engineSpeaker(project) : browserSpeaker;
}
