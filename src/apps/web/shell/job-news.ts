import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { useView } from "../data/live.ts";
import { toast } from "../ui/toasts.tsx";

const awaited = signal<string[]>([]);

export function awaitJob(id: string): void {
  awaited.value = [...awaited.value, id];
}

/** Says how each review, merge or revert that was started on this page has ended. */
export function JobNews({ project }: { project: string }): null {
  const ended = useView(project, "jobs").view?.find(({ id, outcome }) => outcome && awaited.value.includes(id));
  useLayoutEffect(() => {
    if (!ended?.outcome) return;
    awaited.value = awaited.value.filter((id) => id !== ended.id);
    toast(ended.outcome);
  }, [ended]);
  return null;
}
