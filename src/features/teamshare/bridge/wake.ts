import type { Settings } from "../settings.ts";

function minutesOf(time: string): number {
  const [hours = 0, minutes = 0] = time.split(":").map(Number);
  return hours * 60 + minutes;
}

/** In local time, from the start up to the end. A start after the end goes across midnight. */
export function isQuiet({ quietHours }: Pick<Settings, "quietHours">, now = new Date()): boolean {
  if (!quietHours) return false;
  const [start, end, time] = [
    minutesOf(quietHours.start),
    minutesOf(quietHours.end),
    now.getHours() * 60 + now.getMinutes(),
  ];
  return start <= end ? time >= start && time < end : time >= start || time < end;
}

export function wakesFor({ wakeRules }: Pick<Settings, "wakeRules">, priority: string): boolean {
  const priorities: string[] = wakeRules?.priorities ?? [];
  return priorities.length === 0 || priorities.includes(priority);
}
