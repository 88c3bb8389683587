import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { errorMessage, Refusal, refuse } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";

type Kind = "tts" | "stt";

const ROUTES = { tts: "/audio/speech", stt: "/audio/transcriptions" };
const KEYS = { tts: "TEAM_TTS_KEY", stt: "TEAM_STT_KEY" };
const LARGEST_ANSWER = 16 * 1024 * 1024;

export function engineOf<K extends Kind>({ config }: Project, kind: K): NonNullable<Project["config"][K]> {
  const fix = `Name one: team config set ${kind}.url http://127.0.0.1:8000`;
  return config[kind] ?? refuse("no-engine", `This project has no ${kind} engine.`, fix);
}

/** People paste the server's address, its base for OpenAI clients, or the whole route. */
function addressOf(typed: string, route: string): URL {
  const url = new URL(typed);
  const base = url.pathname.replace(/\/+$/, "") || "/v1";
  url.pathname = base.endsWith(route) ? base : base + route;
  return url;
}

/** Posts to the engine of the config, and to no other address. Its timeout is for each gap between bytes. */
export async function callEngine(
  project: Project,
  kind: Kind,
  body: Blob | FormData,
  gone: AbortSignal,
): Promise<Blob> {
  const { url, timeout } = engineOf(project, kind);
  const address = addressOf(url, ROUTES[kind]);
  const key = process.env[KEYS[kind]];
  const fail = (what: string, fix = `See that it runs, and check its settings: team config get ${kind}`): never =>
    refuse("engine", oneLine(projectRedactor(project)(`The ${kind} engine at ${address} ${what}`), 400), fix);
  const stop = new AbortController();
  const idle = setTimeout(() => stop.abort(), timeout);
  try {
    const response = await fetch(address, {
      ...{ method: "POST", body, redirect: "manual", signal: AbortSignal.any([stop.signal, gone]) },
      headers: key ? { Authorization: `Bearer ${key}` } : {},
    });
    const { status } = response;
    if (status >= 300 && status < 400) {
      fail("redirects, which is not followed.", `Name its real address: team config set ${kind}.url URL`);
    }
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    idle.refresh();
    for await (const chunk of response.body ?? []) {
      idle.refresh();
      size += chunk.length;
      if (size > LARGEST_ANSWER) fail("answered with more than 16 MiB.");
      chunks.push(chunk as Uint8Array<ArrayBuffer>);
    }
    const answer = new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" });
    if (status === 401) fail("wants another key.", `Set ${KEYS[kind]}, then start the server again: team serve`);
    return response.ok ? answer : fail(`answered with status ${status}: ${await answer.text()}`);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (!stop.signal.aborted) return fail(`does not answer: ${errorMessage((error as Error).cause ?? error)}`);
    return fail(`was silent for ${timeout / 1000}s.`, `If it is only slow: team config set ${kind}.timeout 2m`);
  } finally {
    clearTimeout(idle);
    stop.abort();
  }
}
