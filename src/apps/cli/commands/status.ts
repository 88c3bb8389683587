import type { Command } from "commander";
import { readDigest } from "#core/overview/digest.ts";
import { readStatus } from "#core/overview/status.ts";
import type { Project } from "#core/project/project.ts";
import { reading, wantsJson } from "../action.ts";
import { digestText } from "../digest-text.ts";
import type { Answer } from "../output.ts";
import { statusText } from "../status-text.ts";

async function status(project: Project, { watch }: { watch?: boolean }, command: Command): Promise<Answer | undefined> {
  if (watch) return (await import("../status-watch.ts")).watchStatus(project, wantsJson(command));
  const json = await readStatus(project);
  return { json, text: () => statusText(json) };
}

async function digest(project: Project): Promise<Answer> {
  const json = await readDigest(project);
  return { json, text: () => digestText(json) };
}

export function register(program: Command): void {
  program
    .command("status")
    .description("show each seat, and what needs a person")
    .option("--watch", "keep it up to date")
    .action(reading(status));

  program
    .command("digest")
    .description("say in short what waits, what landed, what is stuck and what is ready")
    .action(reading(digest));
}
