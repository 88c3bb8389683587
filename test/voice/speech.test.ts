import { request } from "node:http";
import { expect, test } from "vitest";
import { batchOf } from "../../src/core/harness/mail-text.ts";
import { serveBoard } from "../support/board.ts";
import { formOf, loopback } from "../support/outside.ts";
import { project } from "../support/sandbox.ts";

const post = (body: unknown) => ({ method: "POST", body: body instanceof Uint8Array ? body : JSON.stringify(body) });

test("the owner's text and sound go to the engines of the config, with its model and key", async () => {
  const asked: unknown[] = [];
  const url = await loopback(async (request, body, response) => {
    const { url: path, headers } = request;
    if (path === "/v1/audio/speech") {
      asked.push({ ...JSON.parse(body.toString()), key: headers.authorization });
      return response.writeHead(200, { "Content-Type": "audio/mpeg" }).end("SOUND");
    }
    const form = await formOf(request, body);
    asked.push({
      path,
      ...Object.fromEntries(form),
      file: await (form.get("file") as File).text(),
      key: headers.authorization,
    });
    return response.end('{"text": "Hello"}');
  });
  const box = project({ tts: url, stt: { url: `${url}/openai/v1/`, model: "small", language: "pt" } });
  box.env.TEAM_TTS_KEY = "dummy-key-123456";
  const { call, json, act } = await serveBoard(box);

  const sound = await call("/api/projects/home/tts", post({ text: "It is dummy-key-123456" }));
  expect([sound.headers.get("Content-Type"), await sound.text()]).toEqual(["audio/mpeg", "SOUND"]);
  expect(await json("stt", post(Buffer.from("RIFF")))).toMatchObject({ text: "Hello" });

  expect((await json("tts", { ...post({ text: "Hi" }), headers: {} })).status).toBe(401);
  expect((await json("tts", post({ text: "Hi", url }))).status).toBe(400);
  expect((await json("tts", post({ text: "x".repeat(4097) }))).status).toBe(400);
  expect(asked).toEqual([
    { model: "tts-1", voice: "alloy", input: expect.not.stringContaining("dummy"), key: "Bearer dummy-key-123456" },
    { path: "/openai/v1/audio/transcriptions", file: "RIFF", model: "small", language: "pt", response_format: "json" },
  ]);

  await act("say", { to: "pm", text: "Spoken", via: "voice" });
  await act("say", { to: "pm", text: "Typed" });
  const [spoken, typed] = (await box.ok("inbox", { as: "pm" })).stdout.split("Typed");
  expect(spoken).toMatch(/Answer briefly.*team say owner/s);
  expect(typed).not.toContain("briefly");
  const { messages } = await box.json("inbox", { as: "pm" });
  expect(batchOf(undefined as never, messages).text).toMatch(/by voice:\nSpoken\n.*Answer briefly/);
});

test("an engine that redirects, fails or falls silent gives a refusal that names the cause", async () => {
  let followed = 0;
  const elsewhere = await loopback((_request, _body, response) => response.end(String(++followed)));
  const url = await loopback(({ url: path }, body, response) => {
    if (path?.endsWith("transcriptions")) return response.write("{");
    const { input } = JSON.parse(body.toString());
    if (input === "redirect") return response.writeHead(307, { Location: elsewhere }).end();
    if (input === "flood") return response.end(Buffer.alloc(17 * 1024 * 1024));
    return response.writeHead(422).end("No such voice");
  });
  const box = project({ tts: url, stt: { url, timeout: "100ms" } });
  const { json, url: board, headers } = await serveBoard(box);
  const refusal = async (route: string, body: unknown) => {
    const { status, problems } = await json(route, post(body));
    return `${status} ${problems[0].message}`;
  };

  expect(await refusal("tts", { text: "redirect" })).toMatch(/^502 .* redirects/);
  expect(followed).toBe(0);
  expect(await refusal("tts", { text: "flood" })).toContain("more than 16 MiB");
  expect(await refusal("tts", { text: "other" })).toContain("status 422: No such voice");
  expect(await refusal("stt", Buffer.from("RIFF"))).toContain("was silent for 0.1s");

  // Only the length is sent, since the server hangs up on a body that is too long.
  const tooLong = await new Promise((resolve) => {
    const options = { method: "POST", headers: { ...headers, "Content-Length": 4 * 1024 * 1024 + 1 } };
    request(`${board}/api/projects/home/stt`, options, (response) => resolve(response.resume().statusCode))
      .on("error", resolve)
      .flushHeaders();
  });
  expect(tooLong).toBe(413);

  box.configure({});
  expect(await refusal("tts", { text: "Hi" })).toBe("409 This project has no tts engine.");
});
