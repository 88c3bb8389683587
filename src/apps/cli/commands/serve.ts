import { spawn } from "node:child_process";
import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { childEnvironment } from "#system/environment.ts";
import { which } from "#system/exec.ts";
import type { ServeOptions } from "../../server/server.ts";
import { reading } from "../action.ts";
import { portNumber } from "../arguments.ts";
import { type Answer, changed, next, unchanged } from "../output.ts";

function openBrowser(project: Project, url: string): void {
  const openers = [process.env.BROWSER, ...(process.platform === "darwin" ? ["open"] : ["wslview", "xdg-open"])];
  const opener = openers.map((name) => name && which(name)).find(Boolean);
  const failed = (): void => project.observer.notice("No browser could be opened. Open the link yourself.");
  if (!opener) {
    failed();
    return;
  }
  // Started by a shell that ends at once, the browser is no child of ours, and `team down` leaves it alone.
  spawn("/bin/sh", ["-c", '"$0" "$1" &', opener, url], { stdio: "ignore", detached: true, env: childEnvironment() })
    .on("error", failed)
    .unref();
}

async function signOut(project: Project): Promise<Answer> {
  (await import("../../server/owner.ts")).signOutAll(project);
  return { json: {}, text: changed("Every browser is signed out, and gets no more notifications.") };
}

async function serveProject(
  project: Project,
  options: ServeOptions & { open?: boolean; signOut?: boolean },
): Promise<Answer> {
  if (options.signOut) return signOut(project);
  const serving = await (await import("../../server/server.ts")).serve(project, options);
  const { url, link, otherLinks, pid } = serving;
  if (options.open) openBrowser(project, (await import("../../server/owner.ts")).signInLink(project, url));
  const lines = [
    serving.alreadyRunning
      ? unchanged(`${project.name} is served at ${url} already, by process ${pid}.`)
      : changed(`Serving ${project.name} at ${url}, with MCP at ${url}/mcp. Ctrl-C stops it.`),
    next(`Open the board with this link, which works once: ${link}`),
    ...otherLinks.map((other) => next(`From another device: ${other}`)),
  ];
  return { json: serving, text: lines.join("\n") };
}

export function register(program: Command): void {
  program
    .command("serve")
    .description("serve the board and the hub")
    .option("--port <number>", "the port; 0 takes any free one (default: the one used last)", portNumber)
    .option("--host <address>", "also listen on this private address")
    .option("--open", "open the board in a browser")
    .option("--sign-out", "end every browser's session, and serve nothing")
    .action(reading(serveProject));
}
