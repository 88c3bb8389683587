import { useLayoutEffect } from "preact/hooks";
import { navigate } from "wouter-preact/use-browser-location";
import { pagePath } from "../data/project.ts";
import { showDialog } from "../ui/dialog.tsx";
import { openChat } from "./preferences.ts";

function search(project: string): void {
  if (!document.getElementById("search")) navigate(pagePath(project, "board"));
  setTimeout(() => document.getElementById("search")?.focus());
}

const SHORTCUTS: Record<string, { does: string; run?: (project: string) => void }> = {
  i: { does: "Needs you", run: (project) => navigate(pagePath(project, "needs")) },
  b: { does: "Board", run: (project) => navigate(pagePath(project, "board")) },
  n: { does: "New task", run: (project) => navigate(pagePath(project, "new")) },
  "/": { does: "Search the board", run: search },
  c: { does: "Chat", run: (project) => openChat(project) },
  "↑ ↓ ← →": { does: "Go from card to card" },
  m: { does: "Move the card" },
  "Ctrl ↵": { does: "Submit a form" },
  "?": { does: "This list", run: showShortcuts },
};

export function showShortcuts(): void {
  showDialog(
    "Keyboard shortcuts",
    <dl class="shortcuts">
      {Object.entries(SHORTCUTS).map(([key, { does }]) => (
        <div key={key}>
          <dt>{does}</dt>
          <dd>
            <kbd>{key}</kbd>
          </dd>
        </div>
      ))}
    </dl>,
  );
}

export function useShortcuts(project: string): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const run = SHORTCUTS[event.key]?.run;
      const typing = (event.target as Element).closest("input, textarea, select, dialog");
      if (!run || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      run(project);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [project]);
}
