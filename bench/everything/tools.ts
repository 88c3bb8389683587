import { join } from "node:path";
import { type Agent, addGuest, overHttp, overStdio } from "../../test/support/hub.ts";
import { TEAM } from "../../test/support/sandbox.ts";
import type { Answer, Stopwatch } from "./stopwatch.ts";

export const ECHO_SERVER = [process.execPath, join(TEAM, "../../test/hub/echo-server.mjs")];

/** Gives the names of all the tools that an admin has. */
export async function timeTools(watch: Stopwatch, url: string): Promise<string[]> {
  const { box, round } = watch;
  const [bossName, memberName] = [`boss${round}`, `member${round}`];
  const [admin, guest] = [await addGuest(box, bossName, "--admin"), await addGuest(box, memberName, "--trusted")];
  const boss: Agent = await watch.time("MCP, connecting over HTTP", () => overHttp(url, admin.token));
  const member = await overHttp(url, guest.token);
  const local: Agent = await watch.time("team mcp", () => overStdio(box));
  const call = (name: string, input?: object, agent = boss): Promise<Answer> =>
    watch.time(`MCP ${name}`, () => agent.call(name, input));

  for (const name of ["hub_whoami", "hub_team", "hub_overview", "hub_settings", "hub_task_list"]) await call(name);
  await call("hub_status", { state: "working", text: "Busy" });
  await call("hub_context_set", { key: "goal", text: "Ship" });
  await call("hub_context_get");

  await call("hub_send", { to: bossName, text: "Hello" }, member);
  await call("hub_wait");
  const asking = call("hub_ask", { to: memberName, text: "Why?" });
  const [question] = (await member.call("hub_wait")).messages;
  await member.call("hub_send", { to: bossName, text: "Because.", reply_to: question.id });
  await asking;
  await call("hub_inbox", { last: 20 });

  const { id } = (await call("hub_task_create", { title: "By a guest" })).task;
  box.branch(id, { [`${id}.txt`]: "Work.\n" });
  await call("hub_task_claim", { id }, member);
  await call("hub_task_show", { id }, member);
  await call("hub_task_note", { id, text: "Noted" }, member);
  await call("hub_task_report", { id, branch: id }, member);
  await call("hub_task_review", { id });
  await call("hub_task_merge", { id });
  const next = (await boss.call("hub_task_create", { title: "By a worker" })).task.id;
  await call("hub_task_dispatch", { id: next, seat: "dev" });
  await box.ok("wait", next);
  await box.ok("merge", next);

  await call("hub_add_agent", { name: "visitor" });
  await call("hub_set_role", { name: "visitor", role: "admin" });
  await call("hub_remove_agent", { name: "visitor" });
  await call("hub_add_connection", { name: "echo", command: ECHO_SERVER }, local);
  await call("hub_remove_connection", { name: "echo" });
  await call("hub_tunnel");
  await watch.script(`hub connect / echo -- ${ECHO_SERVER.join(" ")} | hub connections | hub disconnect / echo
    hub tunnel start | hub tunnel status | hub tunnel stop`);

  const names = await boss.tools();
  for (const agent of [boss, member, local]) await agent.close();
  return names;
}
