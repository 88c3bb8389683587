import { effect, signal } from "@preact/signals";
import { navigate } from "wouter-preact/use-browser-location";
import { pagePath } from "../data/project.ts";
import { stored } from "../data/stored.ts";

export const pageTitle = signal("");

export const theme = stored<"system" | "light" | "dark">("theme", "system");
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

const wide = matchMedia("(min-width: 1100px)");

/** Whether chat fits beside a page. */
export const hasRoomForDock = signal(wide.matches);
wide.onchange = () => (hasRoomForDock.value = wide.matches);

export const dockOpen = stored("dock-open", innerWidth >= 1400);

export function chatSeat(project: string): { value: string } {
  return stored(`chat-seat/${project}`, "pm");
}

export function openChat(project: string, seat = chatSeat(project).value): void {
  chatSeat(project).value = seat;
  if (hasRoomForDock.value && location.pathname.startsWith(pagePath(project))) dockOpen.value = true;
  else navigate(pagePath(project, "chat", seat));
  setTimeout(() => document.querySelector<HTMLElement>(".composer textarea")?.focus(), 50);
}
