import type { Observer, Project } from "#core/project/project.ts";
import { refuse } from "#system/problems.ts";
import type { Account } from "../account.ts";
import { isOutage, RemoteFailure } from "../api/failure.ts";
import { LIMITS, type RemoteDocument } from "../api/shapes.ts";
import type { Topic } from "../api/teamshare.ts";
import { listLinks, repositoryOf } from "../links.ts";
import { fetchDocument } from "../sync/documents.ts";
import type { ChoiceOptions } from "../work/choice.ts";
import { answerMentions, readProgress, type Thread } from "./replies.ts";

function commentThread({ api }: Account, topic: Topic, context: Thread["context"]): Thread {
  return {
    id: Object.values(topic)[0] as string,
    context,
    posts: () => api.comments(topic),
    post: (text, to) => api.comment(topic, text, to.id),
    limit: LIMITS.comment,
    threaded: true,
  };
}

export async function answerChat(
  project: Project,
  account: Account,
  projectId: string,
  options: ChoiceOptions,
): Promise<number> {
  const { api } = account;
  let answered = 0;
  for (const { id, name, lastMessageAt } of await api.channels(projectId)) {
    const progress = readProgress(account, id);
    if (lastMessageAt && lastMessageAt === progress?.since && !progress.reply) continue;
    const thread: Thread = {
      id,
      context: async () => `The chat channel ${name}.`,
      posts: (since) => api.messages(projectId, id, since),
      post: (text) => api.say(projectId, id, text),
      limit: LIMITS.chat,
      threaded: false,
    };
    answered += await answerMentions(project, account, thread, options);
  }
  return answered;
}

export function answerOnTask(
  project: Project,
  account: Account,
  taskId: string,
  options: ChoiceOptions,
): Promise<number> {
  const context = async (): Promise<string> => {
    const { title, status, description } = await account.api.task(taskId);
    return `The task "${title}" (${status}):\n\n${description ?? ""}`;
  };
  return answerMentions(project, account, commentThread(account, { taskId }, context), options);
}

export function answerOnDocument(
  project: Project,
  account: Account,
  document: RemoteDocument,
  options: ChoiceOptions,
): Promise<number> {
  const context = async (): Promise<string> =>
    `The document "${document.name}":\n\n${(await fetchDocument(account, document)).text}`;
  const thread = commentThread(account, { documentId: document.id }, context);
  const posts: Thread["posts"] = () =>
    thread.posts().catch((error) => {
      if (!(error instanceof RemoteFailure) || isOutage(error)) throw error;
      const message = `TeamShare does not list a document's comments for this key, so mentions there cannot be answered.\n${error.message}`;
      return refuse(
        "no-document-comments",
        message,
        "Mention the agent in the chat, then run: team teamshare chat --project ID",
      );
    });
  return answerMentions(project, account, { ...thread, posts }, options);
}

/** No route gives one document, so it is looked for among those of the linked projects. */
export async function findDocument(
  account: Account,
  id: string,
  observer: Observer,
  cwd?: string,
): Promise<{ project: Project; document: RemoteDocument }> {
  for (const { projectId } of listLinks()) {
    const documents = await account.api
      .documents(projectId)
      .catch((error) => (isOutage(error) ? Promise.reject(error) : []));
    const document = documents.find((candidate) => candidate.id === id);
    if (document) return { project: await repositoryOf(projectId, observer, cwd), document };
  }
  if (cwd) return { project: await repositoryOf("", observer, cwd), document: { id, name: id, type: "file" } };
  return refuse(
    "not-linked",
    `No linked project has the document ${id}.`,
    "Link its project: team teamshare link --project ID --path DIR",
  );
}
