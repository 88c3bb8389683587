import pLimit from "p-limit";
import { type Project, statePath } from "#core/project/project.ts";
import { readJson, readText, writeAtomic, writeJson } from "#system/files.ts";
import { clip, oneLine } from "#system/text.ts";
import type { Account } from "../account.ts";
import { isOutage, RemoteFailure, unlessDenied } from "../api/failure.ts";
import { CONCURRENCY } from "../api/rest.ts";
import type { RemoteDocument } from "../api/shapes.ts";

export interface StoredDocument {
  id: string;
  name: string;
  text: string;
  /** A file whose text was read. A file is never changed in place, so it is not fetched again. */
  lasting?: boolean;
}

const PER_DOCUMENT = 20_000;

/** How much of the comments, and of the documents, goes into one prompt. */
export const PROMPT_SHARE = 100_000;

export function documentsFile(project: Project, projectId: string, ending: "md" | "json"): string {
  return statePath(project, "teamshare", "documents", `${projectId}.${ending}`);
}

export function storedDocuments(project: Project, projectId: string): StoredDocument[] {
  return readJson(documentsFile(project, projectId, "json")) ?? [];
}

export async function fetchDocument({ api, clean }: Account, document: RemoteDocument): Promise<StoredDocument> {
  const { id, type, urlOrKey } = document;
  const name = oneLine(clean(document.name));
  if (type === "link") return { id, name, text: clean(`A link: ${urlOrKey}`) };
  try {
    return { id, name, text: clip(clean(await api.documentText(document)), PER_DOCUMENT), lasting: type === "file" };
  } catch (error) {
    if (!(error instanceof RemoteFailure) || isOutage(error)) throw error;
    return { id, name, text: clean(`Its text could not be read. It is at: ${urlOrKey}`) };
  }
}

/** Fetches a project's documents into the state folder. Gives the one text of them that all of its tasks share. */
export async function pullDocuments(project: Project, account: Account, projectId: string): Promise<string> {
  const listed = (await account.api.documents(projectId).catch(unlessDenied)) ?? [];
  const known = storedDocuments(project, projectId).filter(({ lasting }) => lasting);
  const limit = pLimit(CONCURRENCY);
  const documents = await Promise.all(
    listed.map(
      (document) => known.find(({ id }) => id === document.id) ?? limit(() => fetchDocument(account, document)),
    ),
  );
  let room = PROMPT_SHARE;
  const sections = documents.map(({ name, text }) => {
    const shown = text.length <= room ? text : "Left out for its length.";
    room -= shown.length;
    return `## ${name}\n\n${shown}\n`;
  });
  const text = clip(sections.join("\n"), 2 * PROMPT_SHARE) || "The project has no documents.\n";
  writeJson(documentsFile(project, projectId, "json"), documents);
  const shared = documentsFile(project, projectId, "md");
  if (readText(shared) !== text) writeAtomic(shared, text);
  return text;
}
