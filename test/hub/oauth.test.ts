import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, test } from "vitest";
import { Agent, ask, isWaiting, overHttp } from "../support/hub.ts";
import { closing, room } from "./room.ts";

const CALLBACK = "https://client.example/callback";

test("the official client signs in from the URL alone, refreshes, and is revoked with its seat", async () => {
  const { box, url } = await room(["manager --admin"]);
  const kept: Record<string, never> = {};
  const keep = (name: string) => (value) => void Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: { client_name: "Manager", redirect_uris: [CALLBACK] },
    state: () => "s1",
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    redirectToAuthorization: keep("visit"),
    invalidateCredentials: () => keep("tokens")(undefined),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL("/mcp", url), { authProvider });
  const first = transport();
  await expect(new Agent().connect(first)).rejects.toThrow(UnauthorizedError);

  const waitPage = url + (await ask(String(kept.visit))).headers.location;
  const [request] = (await box.json("hub", "requests")).requests;
  expect(request).toMatchObject({ redirectHost: "client.example", seat: "manager-2" });
  expect((await box.json("status")).needs).toMatchObject([
    { kind: "sign-in", for: "owner", message: expect.stringContaining("client.example") },
  ]);
  expect((await ask(waitPage)).body).toContain(`team hub approve ${request.id}`);
  expect((await box.ok("hub", "approve", request.id)).stdout).toContain("client.example");
  const back = new URL((await ask(waitPage)).headers.location);
  expect(back.searchParams.get("state")).toBe("s1");
  await first.finishAuth(back.searchParams.get("code") ?? "");

  const agent = await closing(new Agent().connect(transport()));
  expect(await agent.call("hub_whoami")).toMatchObject({ name: "manager-2", role: "member" });
  const { refresh_token } = kept.tokens;
  Object.assign(kept.tokens, { access_token: "expired" });
  expect((await agent.call("hub_whoami")).ok).toBe(true);
  expect(kept.tokens).not.toMatchObject({ refresh_token });

  await box.ok("hub", "rotate", "manager-2");
  await expect(agent.call("hub_whoami")).rejects.toThrow(UnauthorizedError);
});

test("codes, verifiers, redirects and pending requests are all held to the rules", async () => {
  const { box, url } = await room([]);
  const register = async (uri: string) => {
    const body = JSON.stringify({ client_name: "<b>x", redirect_uris: [uri], token_endpoint_auth_method: "none" });
    return JSON.parse((await ask(`${url}/oauth/register`, "POST", { "Content-Type": "application/json" }, body)).body);
  };
  for (const uri of ["http://client.example/cb", "javascript:alert(1)", "https://a.example@b.example/"]) {
    expect((await register(uri)).error).toBe("invalid_client_metadata");
  }
  const { client_id } = await register(CALLBACK);
  const verifier = "v".repeat(43);
  const authorize = (changes: object = {}) => {
    const code_challenge = createHash("sha256").update(verifier).digest("base64url");
    const query = { client_id, response_type: "code", code_challenge, code_challenge_method: "S256", ...changes };
    return ask(`${url}/oauth/authorize?${new URLSearchParams(query)}`);
  };
  const post = async (path: string, form: object) => {
    const headers = { "Content-Type": "application/x-www-form-urlencoded" };
    return JSON.parse((await ask(url + path, "POST", headers, `${new URLSearchParams({ client_id, ...form })}`)).body);
  };
  const decided = async (decision: string) => {
    const waitPage = url + (await authorize()).headers.location;
    const { body } = await ask(waitPage);
    expect(body).toContain("&lt;b&gt;x");
    await box.ok("hub", decision, /approve (\w+)<\/pre>/.exec(body)?.[1] ?? "");
    return new URL((await ask(waitPage)).headers.location).searchParams;
  };

  expect((await authorize({ redirect_uri: "https://other.example/" })).status).toBe(400);
  expect((await authorize({ code_challenge_method: "plain" })).headers.location).toContain("error=invalid_request");
  expect((await authorize({ resource: "https://other.example/mcp" })).headers.location).toContain("invalid_target");
  expect((await decided("deny")).get("error")).toBe("access_denied");

  const grant = {
    grant_type: "authorization_code",
    code: (await decided("approve")).get("code"),
    code_verifier: verifier,
  };
  for (const wrong of [{ code_verifier: "w".repeat(43) }, { client_id: (await register(CALLBACK)).client_id }]) {
    expect((await post("/oauth/token", { ...grant, ...wrong })).error).toBe("invalid_grant");
  }
  const tokens = await post("/oauth/token", grant);
  expect((await post("/oauth/token", grant)).error).toBe("invalid_grant");
  const refresh = ({ refresh_token }) => post("/oauth/token", { grant_type: "refresh_token", refresh_token });
  const mcp = async ({ access_token }) =>
    (await ask(`${url}/mcp`, "DELETE", { Authorization: `Bearer ${access_token}` })).status;
  const signIn = async () => post("/oauth/token", { ...grant, code: (await decided("approve")).get("code") });

  // The answer to a refresh is lost, so the client asks again.
  const [other, third] = [await signIn(), await signIn()];
  const lost = await refresh(tokens);
  const renewed = await refresh(tokens);
  const agent = await closing(overHttp(url, renewed.access_token));
  const { name } = await agent.call("hub_whoami");
  const waiting = agent.call("hub_wait");
  await expect.poll(() => isWaiting(box, name)).toBe(true);
  // Now it has shown that it has the new tokens, so whoever brings the old one has a copy.
  expect((await refresh(tokens)).error).toBe("invalid_grant");
  expect((await waiting).problems[0].code).toBe("no-token");
  expect(await Promise.all([lost, renewed, other].map(mcp))).toEqual([401, 401, 200]);
  for (const newer of [lost, renewed]) expect((await refresh(newer)).error).toBe("invalid_grant");

  const latest = await refresh(await refresh(third));
  expect((await refresh(third)).error).toBe("invalid_grant");
  expect(await mcp(latest)).toBe(401);

  await post("/oauth/revoke", { token: other.refresh_token });
  expect(await mcp(other)).toBe(401);

  for (let count = 0; count < 10; count++) await authorize();
  expect((await authorize()).headers.location).toContain("temporarily_unavailable");
  const [file] = readdirSync(box.state("hub/sign-ins")).map((name) => box.state("hub/sign-ins", name));
  const old = { ...JSON.parse(box.read(file)), expires: new Date().toISOString() };
  box.write({ [file]: JSON.stringify(old) });
  expect((await box.json("hub", "approve", old.id)).problems[0].code).toBe("unknown-request");
  expect((await authorize()).headers.location).toContain("/oauth/wait/");
});
