import { refusal } from "../data/api.ts";
import { audio } from "./audio.ts";
import { FRAME_MS, type Frame, RATE } from "./utterances.ts";

const CONSTRAINTS = { audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true } };

function explain({ name, message }: Error): never {
  throw name === "NotAllowedError"
    ? refusal("microphone", "This site may not use the microphone.", "Allow it in the browser's settings for the site.")
    : refusal("microphone", `No microphone could be opened: ${message}`, "Connect one, and try again.");
}

async function inputsNow(): Promise<string> {
  return JSON.stringify((await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput"));
}

/** Taking a headset's microphone can change the outputs, and that must not lead to taking it again. */
async function watchInputs(signal: AbortSignal, onChange: () => void): Promise<void> {
  const inputs = inputsNow();
  const compare = async (): Promise<unknown> => (await inputsNow()) !== (await inputs) && !signal.aborted && onChange();
  navigator.mediaDevices.addEventListener("devicechange", compare, { signal });
  await inputs;
}

function startDetector(signal: AbortSignal): Promise<Worker> {
  const worker = new Worker("/detector.js", { type: "module" });
  signal.addEventListener("abort", () => worker.terminate());
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => resolve(worker));
    worker.onmessage = () => resolve(worker);
    worker.onerror = () => reject(refusal("microphone", "The voice detector did not load.", "Reload the page."));
  });
}

/** Gives the default microphone's frames until `signal` aborts. `onChange` says that another may be the default now. */
export async function openMicrophone(
  signal: AbortSignal,
  onFrame: (frame: Frame) => void,
  onChange: () => void,
): Promise<void> {
  const context = audio();
  const [detector] = await Promise.all([startDetector(signal), context.audioWorklet.addModule("/recorder.js")]);
  if (signal.aborted) return;
  const stream = await navigator.mediaDevices
    .getUserMedia(CONSTRAINTS)
    .finally(() => watchInputs(signal, onChange))
    .catch(explain);
  const processorOptions = { rate: RATE, size: (RATE * FRAME_MS) / 1000 };
  const recorder = new AudioWorkletNode(context, "recorder", { processorOptions });
  const source = context.createMediaStreamSource(stream);
  const close = (): void => {
    for (const track of stream.getTracks()) track.stop();
    recorder.port.postMessage("stop");
    source.disconnect();
    recorder.disconnect();
  };
  if (signal.aborted) return close();
  signal.addEventListener("abort", close);
  recorder.port.onmessage = ({ data }) => detector.postMessage(data);
  detector.onmessage = ({ data }) => signal.aborted || onFrame(data);
  // Its output is silence. Safari runs only the nodes that lead to the loudspeaker.
  source.connect(recorder).connect(context.destination);
  for (const track of stream.getTracks()) track.addEventListener("ended", onChange, { signal });
}
