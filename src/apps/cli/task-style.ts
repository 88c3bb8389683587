import type { Verdict } from "#core/ledger/reviews.ts";
import type { Status } from "#core/ledger/task.ts";
import type { Style } from "./output.ts";

export const STATUS_STYLES: Record<Status, Style> = {
  todo: "bold",
  wip: "blue",
  review: "magenta",
  done: "green",
  blocked: "red",
  dropped: "dim",
};

export const VERDICT_STYLES: Record<Verdict, Style> = { PASS: "green", FAIL: "red", HOLD: "yellow", ERROR: "magenta" };
