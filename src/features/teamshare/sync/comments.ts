import { send } from "#core/mail/send.ts";
import type { Project } from "#core/project/project.ts";
import { sha256 } from "#system/hash.ts";
import { timeIdAt } from "#system/ids.ts";
import { oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { isDenied, isOutage } from "../api/failure.ts";
import { authorOf, LIMITS, type Post } from "../api/shapes.ts";
import { createOnce } from "../api/teamshare.ts";
import type { Mirror } from "./mirrors.ts";
import type { Remark } from "./outgoing.ts";

/** Room for a comment's reference. */
const BODY = LIMITS.comment - 40;

/** Parts of at most `limit` characters, cut at a line's end where one is near, and never inside a character. */
export function splitText(text: string, limit: number): string[] {
  const parts: string[] = [];
  for (let rest = text.trim(); rest !== ""; ) {
    const head = rest.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
    const lineEnd = head.lastIndexOf("\n");
    const part = rest.length > limit && lineEnd > limit / 2 ? head.slice(0, lineEnd) : head;
    parts.push(part);
    rest = rest.slice(Math.max(part.length, 1)).replace(/^\n+/, "");
  }
  return parts.filter((part) => part.trim());
}

/** Ends each of our comments, so that one which TeamShare has stored is known again, whatever was lost here. */
function reference({ taskId }: Mirror, key: string, part = 0): string {
  return `(ref ${sha256(`${taskId} ${key} ${part}`).slice(0, 8)})`;
}

/** Posts a remark, whose text has been through the redactor, unless TeamShare has it. */
export async function postRemark(
  { api }: Account,
  mirror: Mirror,
  key: string,
  remark: Remark,
  save: () => void,
): Promise<void> {
  const topic = { taskId: mirror.taskId };
  const parts = splitText(remark.text, BODY);
  for (const [at, part] of (remark.whole ? parts.slice(0, 1) : parts).entries()) {
    const ref = reference(mirror, key, at);
    const body = `${part}${remark.whole && parts.length > 1 ? " […]" : ""}\n\n${ref}`;
    const isThere = async (): Promise<true | undefined> => {
      try {
        return (await api.comments(topic)).some((comment) => comment.body.includes(ref)) || undefined;
      } catch (error) {
        // A key that may not read comments gets one try, since a second could double it.
        if (isDenied(error) && !mirror.tried.includes(ref)) return undefined;
        throw error;
      }
    };
    await createOnce(isThere, async () => {
      mirror.tried.push(ref);
      save();
      await api.comment(topic, body).catch((error) => {
        if (!isOutage(error)) mirror.tried.pop();
        throw error;
      });
      return true;
    });
  }
}

/** Hands on the first comment by a person that follows a question of ours. */
export async function takeAnswer(
  project: Project,
  { clean }: Account,
  mirror: Mirror,
  question: Remark & { key: string },
  comments: Post[],
): Promise<boolean> {
  const asked = comments.findIndex(({ body }) => body.includes(reference(mirror, question.key)));
  const answer = asked < 0 ? undefined : comments.slice(asked + 1).find(({ author }) => author?.kind === "human");
  if (!answer || !question.asks) return false;
  const text = clean(`${oneLine(authorOf(answer))} answers in TeamShare:\n\n${answer.body}`);
  if (question.asks === "task") mirror.reply = { to: question.key, text };
  else {
    const { from, id: replyTo, task } = question.asks;
    const id = timeIdAt(Date.parse(answer.createdAt) || 0, sha256(replyTo).slice(0, 8));
    await send({ ...project, actor: { name: "teamshare", role: "member" } }, { id, to: from, replyTo, task, text });
  }
  return true;
}
