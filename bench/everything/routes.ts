import { createECDH, createHash, randomBytes } from "node:crypto";
import { waitFor } from "../../src/system/watch.ts";
import type { serveBoard } from "../../test/support/board.ts";
import { ask, type Reply } from "../../test/support/hub.ts";
import type { Answer, Stopwatch } from "./stopwatch.ts";
import { ECHO_SERVER } from "./tools.ts";

type Board = Awaited<ReturnType<typeof serveBoard>>;

const VIEWS =
  "machine cards crew jobs needs notices task/Z attempts/Z log/Z diff/Z chat/pm notes hub voice decisions config";

function actor(watch: Stopwatch, board: Board): (name: string, input: object) => Promise<Answer> {
  return (name, input) => watch.time(`HTTP action ${name}`, () => board.act(name, input));
}

async function timeTaskActions(watch: Stopwatch, board: Board): Promise<void> {
  const act = actor(watch, board);
  const { id } = (await act("create", { set: { title: "On the board", scope: ["docs/**"] } })).task;
  await act("edit", { id, set: { priority: "low", agent: "dev" } });
  await act("note", { id, text: "Noted" });
  await act("dispatch", { id });
  await watch.box.ok("wait", id);
  await act("rework", { id, text: "Again" });
  await watch.box.ok("wait", id);
  const { job } = await act("job", { kind: "review", id });
  await waitFor(async () => (await board.view("jobs")).find(({ id }: Answer) => id === job).outcome, { pollMs: 50 });
  await act("approve", { id, reason: "Fine" });
  await act("setAside", { id, status: "dropped" });

  const idle = (await board.act("create", { set: { title: "Think", agent: "idler" } })).task.id;
  await board.act("dispatch", { id: idle });
  await act("stop", { seat: "idler" });
  await act("resume", { name: "idler" });
  await act("close", { id: idle, reason: "Thought" });
}

async function timeOtherActions(watch: Stopwatch, board: Board): Promise<void> {
  const act = actor(watch, board);
  const name = "visitor";
  const steps: [string, object][] = [
    ["say", { to: "pm", text: "Hello" }],
    ["markRead", { ids: [] }],
    ["decide", { text: "Yes", why: "Because" }],
    ["writeNote", { key: "goal", text: "Ship" }],
    ["standby", { on: true }],
    ["startPm", {}],
    ["pulse", { on: false }],
    ["standby", { on: false }],
    ["addGuest", { name }],
    ["inviteGuest", { name }],
    ["changeGuest", { name, trusted: true }],
    ["removeGuest", { name }],
    ["addConnection", { name, command: ECHO_SERVER }],
    ["checkConnection", { name }],
    ["removeConnection", { name }],
    ["hubSettings", { name: "Bench" }],
    ["tunnel", { on: true }],
    ["tunnel", { on: false }],
  ];
  for (const [action, input] of steps) await act(action, input);
  await watch.box.ok("stop", "pm");
}

/** The routes that need no owner's token, and the owner's ways to answer a sign-in. */
async function timeSignIns(watch: Stopwatch, board: Board): Promise<void> {
  const act = actor(watch, board);
  const request = (path: string, type?: string, body?: string): Promise<Reply> =>
    watch.time(`HTTP ${path.replace(/(?<=^\/(?:join|oauth\/wait))\/.*|\?.*/, "")}`, async () => {
      const reply = await ask(board.url + path, type ? "POST" : "GET", type ? { "Content-Type": type } : {}, body);
      if (reply.status >= 400) throw new Error(`${path}: ${reply.body}`);
      return reply;
    });
  await request(new URL((await watch.box.json("hub", "invite", "scout")).joinUrl).pathname);
  await request("/.well-known/oauth-protected-resource");
  await request("/.well-known/oauth-authorization-server");
  const client = { redirect_uris: ["https://client.example/back"], token_endpoint_auth_method: "none" };
  const { client_id } = JSON.parse((await request("/oauth/register", "application/json", JSON.stringify(client))).body);
  const code_verifier = "v".repeat(43);
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = new URLSearchParams({
    client_id,
    response_type: "code",
    code_challenge,
    code_challenge_method: "S256",
  });
  const answers = [
    (id: string) => watch.team(`hub deny / ${id}`),
    (id: string) => act("denySignIn", { id }),
    (id: string) => watch.team(`hub approve / ${id}`),
    (id: string) => act("approveSignIn", { id }),
  ];
  let code = "";
  for (const answer of answers) {
    const waitPage = (await request(`/oauth/authorize?${query}`)).headers.location as string;
    await answer((await watch.team("hub requests")).requests[0].id);
    code = new URL((await request(waitPage)).headers.location as string).searchParams.get("code") ?? "";
  }
  const post = (path: string, form: Record<string, string>): Promise<Reply> =>
    request(path, "application/x-www-form-urlencoded", `${new URLSearchParams({ client_id, ...form })}`);
  const tokens = await post("/oauth/token", { grant_type: "authorization_code", code, code_verifier });
  await post("/oauth/revoke", { token: JSON.parse(tokens.body).refresh_token });
}

async function timeOwnersRoutes(watch: Stopwatch, board: Board, outside: string): Promise<void> {
  const home = "/api/projects/home";
  const call = (name: string, path: string, body?: object | string): Promise<string> =>
    watch.time(`HTTP ${name}`, async () => {
      const init = body ? { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) } : {};
      const response = await board.call(path, init);
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.text();
    });
  const { link } = await watch.box.json("serve");
  await watch.time("HTTP /login", () => ask(link));
  for (const path of ["/", "/api/session", "/api/push/key"]) await call(path, path);
  const { upload } = JSON.parse(
    await call("attachments, storing 1 MiB", `${home}/attachments/a.txt`, "a".repeat(2 ** 20)),
  );
  await call("attachments, fetching it", `${home}/attachments/${upload}/a.txt`);
  await call("tts", `${home}/tts`, { text: "Hello" });
  await call("stt", `${home}/stt`, "RIFF");
  const endpoint = `${outside}/device`;
  const keys = {
    p256dh: createECDH("prime256v1").generateKeys("base64url"),
    auth: randomBytes(16).toString("base64url"),
  };
  await call("/api/push/subscribe", "/api/push/subscribe", { subscription: { endpoint, keys } });
  for (const step of ["device", "test", "unsubscribe"])
    await call(`/api/push/${step}`, `/api/push/${step}`, { endpoint });
}

/** `outside` stands in for the speech engines and the push service. */
export async function timeRoutes(watch: Stopwatch, board: Board, outside: string): Promise<void> {
  for (const view of VIEWS.split(" ")) {
    await watch.time(`HTTP view ${view.split("/")[0]}`, () => board.json(`views/${watch.numbered(view)}`));
  }
  await timeTaskActions(watch, board);
  await timeOtherActions(watch, board);
  await timeSignIns(watch, board);
  await timeOwnersRoutes(watch, board, outside);
}
