import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

interface Changes {
  headers?: object;
  request?: (body: string) => string;
  /** With it, a response is passed on only once it is whole. */
  response?: (body: string) => string;
}

/** Stands before a server of the test's own, and passes all on but for these changes. Gives its URL. */
export async function proxy(url: string, changes: Changes) {
  const server = createServer(async (incoming, outgoing) => {
    const body = (changes.request ?? String)(await text(incoming));
    const headers = { ...incoming.headers, ...changes.headers, "content-length": Buffer.byteLength(body) };
    const onward = request(url + incoming.url, { method: incoming.method, headers }, async (reply) => {
      const { "content-length": _, ...rest } = reply.headers;
      outgoing.writeHead(reply.statusCode ?? 500, rest);
      if (changes.response) outgoing.end(changes.response(await text(reply)));
      else reply.pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy()).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
