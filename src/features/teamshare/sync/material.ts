import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { idKey } from "#core/ledger/task-id.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { makeFolder, readText, removeFile, writeAtomic } from "#system/files.ts";
import { quote } from "#system/markdown.ts";
import { oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { authorOf, type Post, type RemoteTask } from "../api/shapes.ts";
import { documentsFile, PROMPT_SHARE } from "./documents.ts";

// Comments and documents stay in the state folder, out of git. A prompt takes in the task's attachments.

function keep(file: string, text: string): void {
  if (!text) removeFile(file);
  else if (readText(file) !== text) writeAtomic(file, text, { durable: false });
}

/** The newest posts that fit, oldest first. */
export function threadText(posts: Post[], room = PROMPT_SHARE): string {
  const kept: string[] = [];
  for (const post of posts.toReversed()) {
    const text = `${oneLine(authorOf(post))}, ${oneLine(post.createdAt)}:\n\n${quote(post.body)}\n`;
    room -= text.length;
    if (room < 0) break;
    kept.unshift(text);
  }
  return [...(kept.length < posts.length ? ["Earlier ones are left out.\n"] : []), ...kept].join("\n");
}

export function attach(project: Project, account: Account, id: string, task: RemoteTask, comments: Post[]): void {
  const folder = statePath(project, "attachments", idKey(id));
  const files = (task.attachments ?? []).map(({ name, url }) => `- ${oneLine(`${name}: ${url ?? "no address"}`)}\n`);
  makeFolder(folder);
  keep(join(folder, "teamshare-agent.md"), account.clean(account.profile?.systemPrompt ?? ""));
  keep(join(folder, "teamshare-comments.md"), account.clean(threadText(comments)));
  keep(join(folder, "teamshare-files.md"), account.clean(files.join("")));
  const [shared, link] = [documentsFile(project, task.projectId, "md"), join(folder, "teamshare-documents.md")];
  if (existsSync(link) || !existsSync(shared)) return;
  removeFile(link);
  symlinkSync(shared, link);
}
