import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll } from "vitest";
import { formOf, loopback } from "../support/outside.ts";

const folder = mkdtempSync(join(tmpdir(), "team-sound-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
let files = 0;

/** A WAV file of this text, which may hold SSML. */
export function speech(text: string) {
  const file = join(folder, `${files++}.wav`);
  execFileSync("espeak-ng", ["-m", "-w", file, text], { env: { PATH: process.env.PATH, HOME: folder } });
  return file;
}

/** Both engines. One speaks with espeak-ng, and the other gives `hears` for any WAV that is loud enough for speech. */
export async function engines() {
  const seen = { hears: "", spoken: [] as string[], drawOut: false };
  const url = await loopback(async (request, body, response) => {
    if (request.url === "/v1/audio/speech") {
      const { input } = JSON.parse(body.toString());
      seen.spoken.push(input);
      return response.end(readFileSync(speech(seen.drawOut ? `${input} <break time="60s"/> End.` : input)));
    }
    const wav = await ((await formOf(request, body)).get("file") as File).arrayBuffer();
    const loud = new Int16Array(wav, 44).filter((sample) => Math.abs(sample) > 500).length;
    return response.end(JSON.stringify({ text: loud > 1000 ? seen.hears : "[BLANK_AUDIO]" }));
  });
  return Object.assign(seen, { url });
}

/**
 * Records what the page does with sound and the screen, and puts a source that speaks on demand behind the microphone.
 * Chromium's own fake microphone can only play one file from its start, which no conversation can follow.
 */
export async function wiretap(page: Page) {
  const log: string[] = [];
  await page.exposeFunction("note", (entry: string) => log.push(entry));
  await page.addInitScript(() => {
    const note = Reflect.get(window, "note");
    const watch = (owner: object, method: string, entry: (self: never, first: never) => string | false) => {
      const real = Reflect.get(owner, method);
      Reflect.set(owner, method, function (this: never, ...args: never[]) {
        const text = entry(this, args[0]);
        if (text) note(text);
        return real.apply(this, args);
      });
    };
    watch(AudioBufferSourceNode.prototype, "start", (self) => !Reflect.has(self, "mine") && "play");
    watch(AudioBufferSourceNode.prototype, "stop", () => "stop");
    watch(OscillatorNode.prototype, "start", () => "chime");
    watch(AudioParam.prototype, "setTargetAtTime", (_, level) => (level === 0.2 ? "lower" : level === 1 && "raise"));
    watch(MediaDevices.prototype, "getUserMedia", () => "microphone");
    watch(MediaStreamTrack.prototype, "stop", () => "microphone off");
    watch(WakeLock.prototype, "request", () => "awake");
    watch(SpeechSynthesis.prototype, "speak", (_, { text }: SpeechSynthesisUtterance) => `browser says ${text}`);
    Reflect.set(AudioContext.prototype, "createMediaStreamSource", function (this: AudioContext) {
      // The silence keeps the microphone's samples coming.
      const mouth = new ConstantSourceNode(this, { offset: 0 });
      const gain = mouth.connect(this.createGain());
      mouth.start();
      Reflect.set(window, "talk", async (wav: string) => {
        const buffer = await this.decodeAudioData(Uint8Array.from(atob(wav), (byte) => byte.charCodeAt(0)).buffer);
        const source = Object.assign(new AudioBufferSourceNode(this, { buffer }), { mine: true });
        source.connect(gain);
        source.start();
      });
      return gain;
    });
  });
  await page.reload();
  const talk = (text: string) =>
    page.evaluate((wav) => Reflect.get(window, "talk")(wav), readFileSync(speech(text), "base64"));
  return { log, talk };
}
