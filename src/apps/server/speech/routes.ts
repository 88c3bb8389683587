import type { Context } from "hono";
import { z } from "zod";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { jsonBody, parseInput } from "../board/handler.ts";
import type { App, ServerEnv } from "../frame.ts";
import { limitBody } from "../limits.ts";
import { callEngine, engineOf } from "./engine.ts";

/** Over two minutes of what the page records. */
const LARGEST_RECORDING = 4 * 1024 * 1024;
/** The most that OpenAI's route takes. */
const LONGEST_TEXT = 4096;

function synthesise(project: Project, text: string, gone: AbortSignal): Promise<Blob> {
  const { model, voice } = engineOf(project, "tts");
  const body = JSON.stringify({ model, voice, input: projectRedactor(project)(text) });
  return callEngine(project, "tts", new Blob([body], { type: "application/json" }), gone);
}

async function transcribe(project: Project, wav: ArrayBuffer, gone: AbortSignal): Promise<string> {
  const { model, language } = engineOf(project, "stt");
  if (wav.byteLength === 0) refuse(USAGE, "The body is empty.", "Send a WAV recording.");
  const form = new FormData();
  form.set("file", new Blob([wav], { type: "audio/wav" }), "speech.wav");
  form.set("model", model);
  form.set("response_format", "json");
  if (language) form.set("language", language);
  const answer = await new Response(await callEngine(project, "stt", form, gone)).json().catch(() => null);
  const { data } = z.object({ text: z.string() }).safeParse(answer);
  const fix = "It must offer OpenAI's transcription route. Check its address: team config get stt.url";
  return data?.text ?? refuse("engine", "The stt engine's answer holds no transcript.", fix);
}

/** The page gives only text or sound. The address, the model and the key are the server's. */
export function mountSpeech(app: App, projectOf: (context: Context<ServerEnv>) => Promise<Project>): void {
  app.post("/api/projects/:project/tts", async (context) => {
    const { text } = parseInput({ text: z.string().trim().min(1).max(LONGEST_TEXT) }, await jsonBody(context));
    const sound = await synthesise(await projectOf(context), text, context.req.raw.signal);
    const type = sound.type.startsWith("audio/") ? sound.type : "application/octet-stream";
    return context.body(await sound.arrayBuffer(), 200, { "Content-Type": type });
  });
  app.post("/api/projects/:project/stt", limitBody(LARGEST_RECORDING), async (context) => {
    const text = await transcribe(await projectOf(context), await context.req.arrayBuffer(), context.req.raw.signal);
    return context.json({ ok: true, text });
  });
}
