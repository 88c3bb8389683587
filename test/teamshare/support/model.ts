import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Row } from "./store.ts";

/** Words, or tool calls. */
export type Turn = string | [name: string, input?: Row][];

export const MODEL_KEY = "sk-dummy-model-key-1234";

/** An OpenAI-compatible server on loopback that gives these turns in order, and then only words. */
export async function model(...turns: Turn[]) {
  const requests: Row[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ ...((await json(request)) as Row), key: request.headers.authorization?.replace("Bearer ", "") });
    const turn = turns.shift() ?? "That is all.";
    const call = ([name, input = {}]: [string, Row?], at: number) => ({
      id: `call-${requests.length}-${at}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    });
    const message = typeof turn === "string" ? { content: turn } : { content: null, tool_calls: turn.map(call) };
    const body = {
      choices: [{ message: { role: "assistant", ...message } }],
      usage: { prompt_tokens: 10, completion_tokens: 2 },
    };
    response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  /** What the tools have told the model so far. */
  const results = (): string[] =>
    requests.at(-1)?.messages.flatMap((message: Row) => (message.role === "tool" ? message.content : []));
  return { url, requests, turns, results, env: { LLM_BASE_URL: url, LLM_API_KEY: MODEL_KEY } };
}
