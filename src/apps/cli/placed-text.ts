import type { Placed } from "#core/crew/place-work.ts";
import { changed, next, paint } from "./output.ts";

/** Where a task went, or what it waits for. */
export function placedText(placed: Placed, verb: "Dispatched" | "Returned" | "Resumed"): string {
  const { id, branch } = placed.task;
  const wait = next(`Wait for its report: team wait ${id}`);
  if ("waiting" in placed) {
    return [changed(`Queued ${id}.`), ...placed.waiting.map(({ message }) => `  ${message}`), wait].join("\n");
  }
  const { seat, base, via } = placed;
  const facts = [seat.worktree && branch, `base ${base.slice(0, 12)}`, seat.model].filter(Boolean).join(", ");
  const head = changed(
    `${verb} ${id} ${verb === "Resumed" ? "on" : "to"} ${seat.name}${via === "mail" ? " by mail" : ""} (${facts}).`,
  );
  return [head, seat.worktree && paint("dim", `  ${seat.worktree}`), wait].filter(Boolean).join("\n");
}

export function placedJson(placed: Placed): object {
  return "waiting" in placed ? { ...placed, seat: null, queued: true } : { ...placed, queued: false };
}
