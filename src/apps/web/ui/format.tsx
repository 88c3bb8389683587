import { signal } from "@preact/signals";
import type { JSX } from "preact";

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), 20_000);

export function duration(ms: number): string {
  const unit = UNITS.find(([, size]) => ms >= size);
  return unit ? `${Math.floor(ms / unit[1])}${unit[0]}` : `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)}s`;
}

export function plural(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function splitWords(typed: string): string[] {
  return typed
    .split(/,(?![^{]*\})/)
    .map((word) => word.trim())
    .filter(Boolean);
}

export function Ago({ time }: { time: string | undefined }): JSX.Element | null {
  const date = new Date(time ?? "");
  const age = now.value - date.getTime();
  if (Number.isNaN(age)) return null;
  const recent = age < 60_000 ? "just now" : `${duration(age)} ago`;
  return (
    <time class="faint" dateTime={time} title={date.toLocaleString()}>
      {age > 30 * 86_400_000 ? date.toLocaleDateString() : recent}
    </time>
  );
}
