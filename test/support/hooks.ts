import type { Sandbox } from "./sandbox.ts";

/** A hook that keeps each event that it is given. */
export const RECORD = '#!/bin/sh\ncat >> "$HOME/events"\n';

export function hookEvents(box: Sandbox) {
  const file = `${box.home}/events`;
  const lines = box.exists(file) ? box.read(file).split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
