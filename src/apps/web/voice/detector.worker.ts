// A worker, so that the page's own policy need not allow WebAssembly. It answers each frame with its judgement.
import load from "@echogarden/fvad-wasm";
import { FRAME_MS, type Frame, RATE } from "./utterances.ts";

const LEAST_CREDULOUS = 3;

const fvad = await load();
const detector = fvad._fvad_new();
const buffer = fvad._malloc((2 * RATE * FRAME_MS) / 1000);
fvad._fvad_set_mode(detector, LEAST_CREDULOUS);
fvad._fvad_set_sample_rate(detector, RATE);

self.onmessage = ({ data: samples }: MessageEvent<Frame["samples"]>) => {
  fvad.HEAP16.set(samples, buffer / 2);
  postMessage({ samples, voiced: fvad._fvad_process(detector, buffer, samples.length) === 1 } satisfies Frame);
};
postMessage("ready");
