import { onTestFinished } from "vitest";
import { type Agent, addGuest, overHttp, serve } from "../support/hub.ts";
import { project, type Sandbox } from "../support/sandbox.ts";

export async function closing(connecting: Promise<Agent>) {
  const agent = await connecting;
  onTestFinished(() => agent.close());
  return agent;
}

/** A served project, with a connected guest for each entry: its name, then flags of `hub add`. */
export async function room(guests: string[], box: Sandbox = project()) {
  const server = await serve(box);
  const added = await Promise.all(guests.map((words) => addGuest(box, ...(words.split(" ") as [string]))));
  const agents = await Promise.all(added.map(({ token }) => closing(overHttp(server.url, token))));
  return { box, server, url: server.url as string, added, agents };
}
