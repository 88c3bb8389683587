import { join } from "node:path";
import { expect, test } from "vitest";
import { crew } from "../support/worker.ts";
import { room } from "./room.ts";

/** A project with a shared remote, whose gate notes each run. */
function shared(ids: string[]) {
  const box = crew(ids, { gates: ['echo ran >> "$HOME/gate-runs"; test ! -e bad.txt'] });
  const [remote, clone] = [join(box.dir, "remote.git"), join(box.dir, "elsewhere")];
  box.git("clone", "-q", "--bare", ".", remote);
  box.git("remote", "add", "origin", remote);
  box.git("clone", "-q", remote, clone);
  const push = (branch: string, file: string) => {
    box.git("-C", clone, "switch", "-qC", branch, "origin/main");
    box.write({ [file]: "work\n" }, clone);
    box.git("-C", clone, "add", "-A");
    box.git("-C", clone, "commit", "-qm", `Add ${file}`);
    box.git("-C", clone, "push", "-qf", "origin", branch);
    return box.git("-C", clone, "rev-parse", "HEAD");
  };
  return { box, push, gateRan: () => box.exists(join(box.home, "gate-runs")) };
}

const codeOf = ({ problems }) => problems?.[0].code;

test("a guest's pushed work runs here only once the PM or the owner has named its commit", async () => {
  const { box, push, gateRan } = shared(["T1"]);
  const { agents } = await room(["ana", "bo", "boss --admin"], box);
  const claims = await Promise.all(agents.slice(0, 2).map((agent) => agent.call("hub_task_claim", { id: "t1" })));
  expect(claims.map(codeOf).sort()).toEqual(["taken", undefined]);
  const [winner, loser, boss] = claims[0].ok ? agents : [agents[1], agents[0], agents[2]];
  expect((await winner.call("hub_task_claim", { id: "T1" })).prompt).toContain("hub_task_report");

  const report = (branch: string, agent = winner) =>
    agent.call("hub_task_report", { id: "T1", branch, summary: "Done" });
  const first = push("work", "bad.txt");
  expect(codeOf(await report("work", loser))).toBe("not-allowed");
  expect(codeOf(await report("unpushed"))).toBe("unknown-branch");
  for (const odd of ["a:refs/heads/main", "*", "main..work", "--all x"])
    expect(codeOf(await report(odd))).toBe("usage");
  expect(await report("work")).toMatchObject({ status: "review", commit: first });

  expect((await box.json("status")).needs).toMatchObject([{ kind: "guest-work", task: "T1", for: "pm" }]);
  expect(codeOf(await box.json("merge", "--all"))).toBe("guest-work");
  expect((await box.json("run")).needs).toMatchObject([{ kind: "guest-work" }]);
  expect(codeOf(await boss.call("hub_task_merge", { id: "T1" }))).toBe("guest-work");
  expect(codeOf(await box.json("review", "T1", "--commit", "main"))).toBe("other-commit");
  expect(gateRan()).toBe(false);

  expect((await box.json("review", "T1", "--commit", first.slice(0, 12), { as: "pm" })).review.verdict).toBe("FAIL");
  await box.ok("rework", "T1");
  expect(await winner.texts()).toEqual([expect.stringContaining("T1 is back with you")]);

  // Asking for one commit says nothing about the next, and removing its author lets nothing through.
  push("work", "good.txt");
  await report("work");
  const { name } = await winner.call("hub_whoami");
  expect((await box.json("hub", "remove", name)).tasks).toEqual(["T1"]);
  expect(codeOf(await box.json("merge", "--all"))).toBe("guest-work");
  await box.ok("merge", "T1");
  expect(box.read("good.txt")).toBe("work\n");
});

test("an admin plans, dispatches and lands a trusted guest's work, while others' calls go on", async () => {
  const { box, push } = shared([]);
  const [ana, boss] = (await room(["ana --trusted", "boss --admin"], box)).agents;
  const accept = ['touch "$HOME/started"; until [ -e "$HOME/go" ]; do sleep 0.05; done', "test -e new.txt"];
  const { task } = await boss.call("hub_task_create", { title: "Add a file", accept });
  await boss.call("hub_task_create", { title: "Later", deps: [task.id] });
  expect((await ana.call("hub_task_list")).tasks.map(({ ready }) => ready)).toEqual([true, undefined]);
  expect(codeOf(await ana.call("hub_task_claim", { id: "T2" }))).toBe("unmet-dependency");

  expect(await boss.call("hub_task_dispatch", { id: task.id, seat: "ana" })).toMatchObject({ ok: true });
  expect(await ana.texts("hub_wait")).toEqual([expect.stringContaining("# T1: Add a file")]);
  await ana.call("hub_task_note", { id: task.id, text: "Halfway" });
  push("mine", "new.txt");
  await ana.call("hub_task_report", { id: task.id, branch: "mine" });

  const reviewing = boss.call("hub_task_review", { id: task.id });
  await expect.poll(() => box.exists(join(box.home, "started"))).toBe(true);
  expect((await ana.call("hub_task_show", { id: task.id })).thread).toMatchObject([{ from: "ana", text: "Halfway" }]);
  box.write({ go: "" }, box.home);
  expect((await reviewing).review).toMatchObject({ verdict: "PASS" });

  // A caller that stops waiting gets the outcome by mail.
  box.write({ go: null, started: null }, box.home);
  box.commit({ "other.txt": "moves the base\n" });
  const impatient = new AbortController();
  const merging = boss.call("hub_task_merge", { id: task.id }, impatient.signal).catch(() => {});
  await expect.poll(() => box.exists(join(box.home, "started"))).toBe(true);
  impatient.abort();
  await merging;
  await boss.call("hub_whoami");
  box.write({ go: "" }, box.home);
  expect(await boss.texts("hub_wait")).toEqual([expect.stringContaining('"landed":[{"id":"T1"')]);
  expect(box.read("new.txt")).toBe("work\n");
});

test("a guest is told, once, when its task is set aside", async () => {
  const { box, agents } = await room(["ana"], crew());
  await agents[0].call("hub_task_claim", { id: "T1" });
  for (const _ of [1, 2]) await box.ok("set", "T1", "--status", "dropped", "--reason", "Not needed.");
  expect(await agents[0].texts()).toEqual(["Stop work on T1: it is now dropped. Not needed."]);
});
