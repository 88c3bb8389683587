/** Eight characters that tell things apart. Not for secrets: node:crypto would slow every start. */
export function nonce(): string {
  return Math.random().toString(36).slice(2, 10).padEnd(8, "0");
}

let lastTime = 0;
let sequence = 0;

/** An id that sorts by time of creation, also among those made in one millisecond. */
export function timeId(): string {
  const now = Math.max(Date.now(), lastTime);
  sequence = now === lastTime ? sequence + 1 : 0;
  lastTime = now;
  return timeIdAt(now, sequence.toString(36).padStart(2, "0") + nonce().slice(0, 6));
}

/** The same time and suffix always give the same id, which makes a repeated action harmless. */
export function timeIdAt(time: number, suffix: string): string {
  return time.toString(36).padStart(9, "0") + suffix;
}

/** When a time id was made, in milliseconds. */
export function timeOfId(id: string): number {
  return Number.parseInt(id.slice(0, 9), 36);
}

/** One request, however often it has to be made. */
export interface Attempt {
  /** A time id for whatever it adds. */
  id: string;
  /** When it was first made, if that process was killed. What has been added since may be its work. */
  killedSince?: number;
}
