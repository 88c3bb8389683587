import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Problem } from "#system/problems.ts";
import { useView } from "../data/live.ts";
import { stored } from "../data/stored.ts";

/** Who is on the line. A call outlasts a change of page. */
export const calling = signal<{ project: string; seat: string; hasEngine: boolean } | undefined>(undefined);

/** The message that is being read aloud. */
export const reading = signal<{ id: string; stop: AbortController } | undefined>(undefined);

export const readReplies = stored("read-replies", false);
export const sounds = stored("sounds", false);
export const sendWords = stored("call-send", "over");
export const cancelWords = stored("call-cancel", "scratch that");

/** Browsers keep notifications and the microphone from a page that came over plain http. */
export function useInsecurity(what: string): Problem | undefined {
  const publicUrl = useView("home", "voice").view?.publicUrl;
  if (isSecureContext) return undefined;
  return {
    code: "insecure",
    message: `Browsers allow ${what} only over https or on localhost, and this page came over plain http.`,
    fix: publicUrl?.startsWith("https:")
      ? `Open the board at its publicUrl, ${publicUrl}`
      : "Put the board behind https, and name that address: team config set publicUrl https://HOST",
  };
}

/** Calls back with the items that a list gains after it has first loaded. */
export function useArrivals<T>(items: T[] | undefined, keyOf: (item: T) => string, onNew: (items: T[]) => void): void {
  const known = useRef<Set<string>>();
  useEffect(() => {
    if (!items) return;
    const fresh = items.filter((item) => known.current?.has(keyOf(item)) === false);
    known.current = new Set(items.map(keyOf));
    if (fresh.length > 0) onNew(fresh);
  }, [items]);
}
