import type { ChatMessage } from "#core/harness/model/client.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { readJson, writeJson } from "#system/files.ts";
import { fence } from "#system/markdown.ts";
import { escapeRegExp } from "#system/text.ts";
import type { Account } from "../account.ts";
import { authorOf, byAge, type Post } from "../api/shapes.ts";
import { createOnce } from "../api/teamshare.ts";
import { userPath } from "../settings.ts";
import { splitText } from "../sync/comments.ts";
import { threadText } from "../sync/material.ts";
import { assistantModel } from "../work/assistant.ts";
import type { ChoiceOptions } from "../work/choice.ts";

/** A chat channel, or the comments of a task or a document. */
export interface Thread {
  id: string;
  /** What the model is told about the place. */
  context(): Promise<string>;
  /** Oldest first, back to `since` at least. */
  posts(since?: string): Promise<Post[]>;
  post(text: string, to: Post): Promise<void>;
  limit: number;
  /** Each reply names the post that it is for. */
  threaded: boolean;
}

/** It is stored before it is posted, with the posts of ours that were there before it. */
interface Reply {
  to: string;
  parts: string[];
  earlier: string[];
}

interface Progress {
  /** The time of the last post that was dealt with, and the posts of that time. */
  since?: string;
  seen: string[];
  reply?: Reply;
}

const CONTEXT_CHARACTERS = 20_000;

/** How TeamShare writes a name with spaces is not published, so every likely way counts. */
export function mentions(body: string, token: string): boolean {
  const words = token.replace(/^@/, "").trim().split(/\s+/).map(escapeRegExp);
  return new RegExp(`(?<![\\p{L}\\p{N}_])@${words.join("[ _.-]?")}(?![.-]?[\\p{L}\\p{N}_])`, "iu").test(body);
}

function progressFile({ agentId }: Account, threadId: string): string {
  return userPath("replies", agentId, `${threadId}.json`);
}

export function readProgress(account: Account, threadId: string): Progress | undefined {
  return readJson<Progress>(progressFile(account, threadId));
}

async function compose(
  project: Project,
  account: Account,
  thread: Thread,
  posts: Post[],
  options: ChoiceOptions,
): Promise<string> {
  const mention = posts.at(-1) as Post;
  if (process.env.TS_CHAT_ECHO) return `Received, ${authorOf(mention)}.`;
  const role = `You are ${account.name}, an agent in a team's TeamShare project. Reply briefly to the last post, which mentions you. You have no tools, so do not claim to have done anything. Work reaches you when a task is assigned to you.`;
  const messages: ChatMessage[] = [
    { role: "system", content: [role, account.profile?.systemPrompt].filter(Boolean).join("\n\n") },
    { role: "user", content: `${fence(await thread.context())}\n\n${threadText(posts, CONTEXT_CHARACTERS)}` },
  ];
  return (await assistantModel(project, account, options)(messages)).text || "I have no answer to that.";
}

function isOurs({ userId }: Account, post: Post): boolean {
  return (post.authorId ?? post.author?.id) === userId;
}

async function deliver(account: Account, thread: Thread, to: Post, { parts, earlier }: Reply): Promise<void> {
  for (const [at, part] of parts.entries()) {
    const alike = (text: string): boolean => text.trim() === part.trim();
    const isThere = async (): Promise<true | undefined> => {
      const posts = await thread.posts(to.createdAt);
      const fresh = posts.filter((post) => isOurs(account, post) && byAge(post, to) >= 0 && !earlier.includes(post.id));
      return fresh.filter(({ body }) => alike(body)).length > parts.slice(0, at).filter(alike).length || undefined;
    };
    await createOnce(isThere, () => thread.post(part, to).then(() => true));
  }
}

/** Replies to each new mention in a thread, once. Gives how many there were. The caller holds the lock for replies. */
export async function answerMentions(
  project: Project,
  account: Account,
  thread: Thread,
  options: ChoiceOptions,
): Promise<number> {
  const progress = readProgress(account, thread.id) ?? { seen: [] };
  const save = (): void => writeJson(progressFile(account, thread.id), progress);
  const posts = await thread.posts(progress.since);
  const ours = posts.filter((post) => isOurs(account, post));
  // With no record of a channel, all that came before our last message there counts as answered.
  const baseline = !thread.threaded && !progress.since && !progress.reply ? ours.at(-1) : undefined;
  const wantsReply = (post: Post): boolean =>
    mentions(post.body, account.mention ?? account.name) &&
    // Two agents that mention each other would never stop.
    post.author?.kind !== "agent" &&
    !ours.some(({ id, parentId }) => id === post.id || parentId === post.id) &&
    !(baseline && byAge(post, baseline) <= 0);
  let answered = 0;
  for (const [at, post] of posts.entries()) {
    if (post.createdAt < (progress.since ?? "") || progress.seen.includes(post.id)) continue;
    if (progress.reply?.to !== post.id && wantsReply(post)) {
      const text = projectRedactor(project)(await compose(project, account, thread, posts.slice(0, at + 1), options));
      const earlier = (await thread.posts(post.createdAt)).filter((there) => isOurs(account, there));
      progress.reply = { to: post.id, parts: splitText(text, thread.limit), earlier: earlier.map(({ id }) => id) };
      save();
    }
    const reply = progress.reply?.to === post.id ? progress.reply : undefined;
    if (reply) {
      await deliver(account, thread, post, reply);
      progress.reply = undefined;
      answered++;
    }
    progress.seen = post.createdAt === progress.since ? [...progress.seen, post.id] : [post.id];
    progress.since = post.createdAt;
    if (reply || at === posts.length - 1) save();
  }
  return answered;
}
