import { expect, onTestFinished } from "vitest";
import type { Files, RunOptions, Sandbox } from "../../support/sandbox.ts";
import { crew } from "../../support/worker.ts";
import { TeamShareServer } from "./server.ts";

/** Fails the test if any request breaks the contract. */
export async function teamShare() {
  const server = await new TeamShareServer().listen();
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  return server;
}

/** A project with scripted seats, whose every command is pointed at a server of its own. */
export async function unconnected(config: object = {}, files: Files = {}) {
  const server = await teamShare();
  const box = crew([], { gates: ["true"], ...config }, files);
  Object.assign(box.env, server.env, { LLM_BASE_URL: `${server.url}/no-model` });
  const ts = (...words: (string | RunOptions)[]) => box.json("teamshare", ...words);
  return { server, box, ts };
}

/** The same, linked, and with what `connect` would have stored. */
export async function linked({ autoLand = false, poll = "0.2", config = {}, files = {} as Files } = {}) {
  const { server, box, ts } = await unconnected(config, files);
  const agent = { name: server.agent.name, userId: server.user.id, apiUrl: server.url };
  const stored = {
    "credentials.json": JSON.stringify({ [`teamshare:${server.agent.id}`]: { key: server.key, origin: server.url } }),
    "teamshare/settings.json": JSON.stringify({ agents: { [server.agent.id]: agent }, pollSeconds: Number(poll) }),
  };
  box.write(stored, box.env.TEAM_HOME);
  await box.ok("teamshare", "link", "--project", server.project.id, ...(autoLand ? ["--auto-land"] : []));
  return { server, box, ts };
}

/** The files under the sandbox that hold a text, and that git's history does. */
export async function tracesOf(box: Sandbox, secret: string) {
  const { stdout } = await box.spawn("grep", ["-rlF", secret, box.dir]).done;
  const files = stdout
    .split("\n")
    .filter(Boolean)
    .map((file) => file.slice(box.dir.length + 1));
  return box.git("log", "--all", "-p").includes(secret) ? [...files, "git"] : files;
}
