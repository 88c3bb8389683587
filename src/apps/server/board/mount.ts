import type { App, Site } from "../frame.ts";
import type { UpgradeHandler } from "../upgrades.ts";

/** Adds the owner's routes. Whatever reaches them, or the handler returned, is known to come from the owner. */
export function mountBoard(app: App, _site: Site): UpgradeHandler | undefined {
  app.get("/", (context) => context.json({ ok: true, project: context.var.project.name }));
  return undefined;
}
