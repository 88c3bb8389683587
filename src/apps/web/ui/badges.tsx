import {
  ChevronDown,
  ChevronsUp,
  ChevronUp,
  Circle,
  CircleCheck,
  CircleDot,
  CircleSlash,
  CircleX,
  Contrast,
  type LucideIcon,
} from "lucide-preact";
import type { JSX } from "preact";
import type { CardVerdict, Seat } from "#apps/server/board/contract.ts";
import type { Priority, Status } from "#core/ledger/task.ts";
import { sentence } from "./format.tsx";

export type Tone = "plain" | "good" | "warn" | "bad" | "busy" | "accent";

export const STATUS: Record<Status, { title: string; icon: LucideIcon; tone: Tone }> = {
  todo: { title: "To do", icon: Circle, tone: "plain" },
  wip: { title: "In progress", icon: Contrast, tone: "busy" },
  review: { title: "In review", icon: CircleDot, tone: "accent" },
  blocked: { title: "Blocked", icon: CircleSlash, tone: "bad" },
  done: { title: "Done", icon: CircleCheck, tone: "good" },
  dropped: { title: "Dropped", icon: CircleX, tone: "plain" },
};

export const PRIORITIES: Priority[] = ["urgent", "high", "medium", "low"];

const VERDICT_TONES = { PASS: "good", HOLD: "warn", FAIL: "bad", ERROR: "bad" } as const;

const SEAT_TONES: Partial<Record<Seat["state"], Tone>> = {
  starting: "busy",
  working: "busy",
  idle: "good",
  "needs-you": "warn",
  "rate-limited": "warn",
  blocked: "warn",
  stalled: "warn",
  dead: "bad",
};

export function StatusIcon({ status }: { status: Status }): JSX.Element {
  const { icon: Icon, tone } = STATUS[status];
  return <Icon class={`tone-${tone}`} />;
}

export function PriorityMark({ priority }: { priority: Priority }): JSX.Element | null {
  if (priority === "medium") return null;
  const [Icon, tone] = (
    { urgent: [ChevronsUp, "bad"], high: [ChevronUp, "warn"], low: [ChevronDown, "plain"] } as const
  )[priority];
  const name = `${sentence(priority)} priority`;
  return (
    <span class={`row tone-${tone}`} role="img" aria-label={name} title={name}>
      <Icon />
    </span>
  );
}

export function VerdictBadge({ review }: { review: Omit<CardVerdict, "summary"> }): JSX.Element {
  const { verdict, reason, approved } = review;
  return (
    <span class={`badge tone-${approved ? "good" : VERDICT_TONES[verdict]}`}>
      <b>{verdict}</b> {approved ? "approved" : reason}
    </span>
  );
}

export function stateText({ name, state }: Pick<Seat, "name" | "state">): string {
  // A worker that is free takes the next task, but the PM has to be started.
  if (name === "pm" && state === "free") return "Not running";
  return sentence(state.replace("-", " "));
}

export function StateDot({ seat }: { seat: Pick<Seat, "state"> }): JSX.Element {
  return <span class={`dot tone-${SEAT_TONES[seat.state] ?? "plain"}`} aria-hidden="true" />;
}

export function Avatar({ name }: { name: string }): JSX.Element {
  const hue = [...name].reduce((sum, letter) => (sum * 37 + letter.charCodeAt(0)) % 360, 140);
  return <span class="avatar" style={{ "--hue": hue }} data-initial={name.charAt(0)} aria-hidden="true" />;
}
