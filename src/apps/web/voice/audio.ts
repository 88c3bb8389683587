let context: AudioContext | undefined;

/** The page's one audio context. A phone lets it start only during a tap, so call this before anything is awaited. */
export function audio(): AudioContext {
  context ??= new AudioContext();
  if (context.state !== "running") context.resume().catch(() => {});
  return context;
}

/** Plays soft notes, given in hertz, one after another. */
export function chime(...notes: number[]): void {
  const context = audio();
  // Notes that are scheduled now would all sound at the first tap.
  if (context.state !== "running") return;
  notes.forEach((frequency, at) => {
    const start = context.currentTime + at * 0.11;
    const [tone, volume] = [new OscillatorNode(context, { frequency }), new GainNode(context, { gain: 0 })];
    volume.gain.setTargetAtTime(0.12, start, 0.005).setTargetAtTime(0, start + 0.04, 0.06);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(start + 0.5);
  });
}
