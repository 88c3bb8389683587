import type { Problem } from "#system/problems.ts";
import { stampAt } from "#system/stat-cache.ts";
import { timerMs } from "#system/time.ts";
import { watchFolders } from "#system/watch.ts";

export interface AlarmOptions {
  folders: () => string[];
  /** A cheap reading of what no watch shows, such as which processes live. */
  sense: () => string;
  /** Between such readings. */
  senseMs: number;
  /** It rings this often whatever happens. */
  pollMs: number;
  /** Called once, if the watches run out. */
  onShortage: (problem: Problem) => void;
}

/** The folders are many, so while their watches hold they are checked at only one reading in this many. */
const FOLDER_CHECKS = 5;

/** Lets a loop sleep until something may have changed. */
export class Alarm {
  readonly #sense: () => string;
  readonly #stamps: () => string;
  readonly #stop: () => void;
  #seen = { sense: "", stamps: "" };
  #rung = false;
  #wake = (): void => {};

  constructor({ folders, sense, senseMs, pollMs, onShortage }: AlarmOptions) {
    let watched: string[] = [];
    // Files are replaced by renaming, which shows in their folder's stamp even where the watches have run out.
    this.#stamps = () => watched.map(stampAt).join();
    this.#sense = sense;
    let isShort = false;
    const noteShortage = (problem: Problem): void => {
      if (!isShort) onShortage(problem);
      isShort = true;
    };
    const stopWatching = watchFolders(
      { folders: () => (watched = folders()), pollMs, onShortage: noteShortage },
      this.ring,
    );
    let readings = 0;
    const timer = setInterval(() => {
      const checksFolders = isShort || ++readings % FOLDER_CHECKS === 0;
      if (sense() !== this.#seen.sense || (checksFolders && this.#stamps() !== this.#seen.stamps)) this.ring();
    }, senseMs);
    this.#stop = () => {
      stopWatching();
      clearInterval(timer);
    };
  }

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake();
  };

  /** Call it just before looking: any change from now on rings. */
  reset(): void {
    this.#rung = false;
    this.#seen = { sense: this.#sense(), stamps: this.#stamps() };
  }

  async sleep(until: number): Promise<void> {
    if (this.#rung) return;
    const timer = setTimeout(this.ring, timerMs(until - Date.now()));
    await new Promise<void>((resolve) => (this.#wake = resolve));
    clearTimeout(timer);
  }

  stop(): void {
    this.#stop();
  }
}
