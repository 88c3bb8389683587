declare module "@echogarden/fvad-wasm" {
  /** libfvad, the voice detector of WebRTC. */
  export default function load(): Promise<{
    HEAP16: Int16Array;
    _malloc(bytes: number): number;
    _fvad_new(): number;
    _fvad_set_mode(detector: number, mode: number): number;
    _fvad_set_sample_rate(detector: number, rate: number): number;
    _fvad_process(detector: number, samples: number, length: number): number;
  }>;
}
