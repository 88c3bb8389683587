import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { landedOn } from "../support/submit.ts";
import { crew } from "../support/worker.ts";
import { linked, tracesOf } from "./support/linked.ts";
import { MODEL_KEY, model } from "./support/model.ts";
import type { Row } from "./support/store.ts";

const toolsOf = (request: Row | undefined) => request?.tools?.map((tool: Row) => tool.function.name);

test("--self works a task with the built-in agent, stops at its step limit, and continues", async () => {
  const { server, box, ts } = await linked({ autoLand: true, config: { gates: ["env; grep -q blue cart.txt"] } });
  const task = server.task("Add a cart");
  const spec = server.document("spec.txt", "The spec says blue.");
  server.agent.model = "gemini:remote-model";
  const llm = await model(
    [
      ["create_subtask", { title: "Write it" }],
      ["read_document", { id: spec.id }],
      ["write_file", { path: "cart.txt", content: "red\n" }],
    ],
    [["run_gates"]],
    [
      ["edit_file", { path: "cart.txt", old_text: "red", new_text: "blue" }],
      ["update_subtask", { id: 1, done: true }],
      ["add_comment", { body: "It is blue." }],
    ],
    [["run_gates"], ["update_task", { status: "resolved", summary: "Made a cart." }]],
  );
  expect((await ts("run", "--self")).problems[0].code).toBe("no-model-key");
  Object.assign(box.env, llm.env, { LLM_MODEL: "local-model", LLM_MAX_STEPS: "2" });

  expect(await ts("run", "--self")).toMatchObject({
    code: 1,
    task: { status: "blocked", reason: expect.stringContaining("2 steps") },
  });
  expect(await ts("continue", "--task", task.id, "--model", "flag-model")).toMatchObject({
    code: 0,
    task: { status: "done" },
  });
  expect(llm.requests.map((request) => request.model)).toEqual([
    "remote-model",
    "remote-model",
    "flag-model",
    "flag-model",
  ]);
  expect(llm.requests[0]).toMatchObject({ key: MODEL_KEY, temperature: 0.2 });
  expect(llm.results().slice(1, 4)).toEqual([
    "The spec says blue.",
    "Wrote cart.txt.",
    expect.stringMatching(/^exit 1/),
  ]);
  expect([box.read("cart.txt"), task.status, server.subtasks[0]?.done]).toEqual(["blue\n", "resolved", true]);
  expect(server.said(task)[1]).toMatch(/^It is blue\./);
  expect(await tracesOf(box, MODEL_KEY)).toEqual([]);
  expect(JSON.stringify(llm.requests)).not.toContain(server.key);
});

test("any seat can use the api harness, and its tools stay inside the worktree and a worker's rights", async () => {
  const agents = { dev: { harness: "api", model: "seat-model" }, eyes: { harness: "api" } };
  const box = crew(
    ["T1"],
    { agents, reviewer: "eyes", gates: ["true"], copy: [".env"] },
    { ".gitignore": ".env\n", "dos.txt": "a\r\nb\r\n" },
  );
  symlinkSync(box.home, box.path("out"));
  symlinkSync(`${box.home}/new`, box.path("dangling"));
  box.git("add", "-A");
  box.git("commit", "-qm", "Add links");
  box.write({ ".env": "TOKEN=hunter2hunter2\n" });
  const outside = ["../x", `${box.home}/x`, "out/x", "dangling", ".git", "docs/team/tasks/T1.md"];
  const llm = await model(
    [
      ...outside.map((path): [string, Row] => ["write_file", { path, content: "x" }]),
      ["read_file", { path: "out/.gitconfig" }],
      ["bash", { command: "id" }],
      ["read_file", {}],
    ],
    [
      ["read_file", { path: ".env" }],
      ["create_task", { title: "More" }],
      ["search", { query: "a project" }],
      ["edit_file", { path: "dos.txt", old_text: "a\nb", new_text: "a\nc" }],
    ],
    "I am done.",
    [["update_task", { status: "in_review" }]],
    [["approve", { reason: "It is right." }]],
  );
  const keyless = await box.json("dispatch", "T1", { env: { LLM_BASE_URL: llm.url } });
  expect(keyless.problems[0].message).toContain("no key belongs to that address");

  Object.assign(box.env, llm.env);
  await box.ok("set", "T1", "--scope", "src/**");
  await box.ok("run");
  const results = llm.requests[3]?.messages.flatMap((message: Row) => (message.role === "tool" ? message.content : []));
  expect(results.slice(0, 9)).toEqual(Array(9).fill(expect.stringMatching(/^Error: /)));
  expect(results.slice(9, 12)).toEqual([
    "TOKEN=[redacted]\n",
    expect.stringContaining("proposal"),
    "README.md:1:A project.",
  ]);
  expect([landedOn(box), box.read("dos.txt"), box.exists(`${box.home}/new`)]).toEqual([["T1"], "a\r\nc\r\n", false]);
  expect(llm.requests[0]?.model).toBe("seat-model");
  expect(toolsOf(llm.requests[4])).not.toContain("write_file");
});

test.each([true, false])("chat answers each mention once, with the newest page first: %s", async (newestFirst) => {
  const { server, box, ts } = await linked();
  const llm = await model("One.", "x".repeat(4500));
  Object.assign(box.env, llm.env);
  server.newestFirst = newestFirst;
  const chat = () => ts("chat", "--project", server.project.id);
  const replies = () => server.messages.filter((row) => row.authorId === server.user.id).map((row) => row.body.length);
  for (let n = 0; n < 210; n++)
    server.message(n === 5 ? "@build-bot, are you there?" : "@Build Botany is someone else");
  server.fail(/POST \/chat/, "drop");
  expect((await chat()).answered).toBe(1);

  server.message("Hello @Build Bot.", null);
  for (let n = 0; n < 210; n++) server.message("Chatter.");
  expect([(await chat()).answered, (await chat()).answered]).toEqual([1, 0]);
  expect(replies()).toEqual([4, 4000, 500]);
  expect(llm.requests.map(toolsOf)).toEqual([undefined, undefined]);
});

test("doc answers with the stored key, which goes to no other address, and --draft only creates tasks", async () => {
  const { server, ts } = await linked();
  const plan: [string, Row][] = [
    ["create_task", { title: "L".repeat(200), description: "d".repeat(11_000) }],
    ["create_task", { title: "Sign up" }],
  ];
  const [llm, other] = [await model("It says blue.", plan), await model()];
  const spec = server.document("spec.txt", "The spec says blue.");
  const mention = server.comment({ documentId: spec.id }, "@bob what colour?");
  await ts("key", "set", "--key", MODEL_KEY, "--base-url", llm.url);
  const doc = (url: string) => ts("doc", "--document", spec.id, "--mention", "bob", { env: { LLM_BASE_URL: url } });
  expect([(await doc(other.url)).problems[0].code, other.requests]).toEqual(["no-model-key", []]);
  expect([(await doc(llm.url)).answered, (await doc(llm.url)).answered]).toEqual([1, 0]);
  expect(server.comments.at(-1)).toMatchObject({ body: "It says blue.", parentId: mention.id });
  expect(JSON.stringify(llm.requests[0])).toContain("The spec says blue.");

  server.fail(/POST \/tasks$/, "drop");
  await ts("build", "--project", server.project.id, "--draft", "Accounts", { env: { LLM_BASE_URL: llm.url } });
  expect(server.tasks).toMatchObject([{ readyForDev: true, status: "open" }, { title: "Sign up" }]);
  expect(toolsOf(llm.requests[1])).toEqual(["create_task"]);
});

test("the built-in agent waits for an answer, and resolves a conflict with the base", async () => {
  const box = crew(["T1"], { agents: { dev: { harness: "api" } }, gates: ["true"] });
  const write = (content: string): [string, Row] => ["write_file", { path: "README.md", content }];
  const report: [string, Row] = ["update_task", { status: "in_review" }];
  const llm = await model(
    [write("Mine.\n"), ["ask_human", { question: "Go on?" }], ["wait_for_answer"]],
    [["merge_base"], report],
    [write("Both.\n"), report],
  );
  Object.assign(box.env, llm.env);
  await box.ok("dispatch", "T1");
  await box.ok("inbox", "--as", "pm", "--wait");
  box.commit({ "README.md": "Theirs.\n" });
  await box.ok("say", "dev", "Yes, go on.");
  await box.ok("wait", "T1", "--timeout", "60");
  expect(llm.results().slice(2).join("\n")).toMatch(/Yes, go on.*CONFLICT.*Resolve the conflicts first/s);
  await box.ok("merge", "T1");
  expect(box.read("README.md")).toBe("Both.\n");
});

test("build --draft --go works what it drafted, and --once stops after one task", async () => {
  const { server, ts } = await linked({ autoLand: true });
  const llm = await model([
    ["create_task", { title: "Sign up" }],
    ["create_task", { title: "Sign in" }],
  ]);
  const build = ["build", "--project", server.project.id, "--once"];
  await ts(...build, "--draft", "Accounts", "--go", { env: { LLM_BASE_URL: llm.url, LLM_API_KEY: MODEL_KEY } });
  expect(server.tasks.map(({ status }) => status)).toEqual(["resolved", "open"]);
  await ts(...build);
  expect(server.tasks.map(({ status }) => status)).toEqual(["resolved", "resolved"]);
});

test("openrouter is the built-in agent at that gateway, for replies too, and a seat's own address wins", async () => {
  const llm = await model([
    ["write_file", { path: "cart.txt", content: "A cart.\n" }],
    ["update_task", { status: "in_review" }],
  ]);
  const { server, box, ts } = await linked({ autoLand: true });
  server.task("Add a cart");
  server.message("@Build Bot hello");
  // With no key, each is refused before any request.
  box.env.LLM_BASE_URL = undefined;
  const refused = [await ts("run", "--harness", "openrouter")];
  await ts("config", "--harness", "openrouter");
  refused.push(await ts("chat", "--project", server.project.id));
  for (const { problems } of refused) expect(problems[0].message).toContain("is at https://openrouter.ai, and no key");

  box.configure({ gates: ["true"], agents: { dev: { harness: "api", env: { LLM_BASE_URL: llm.url } } } });
  await ts("key", "set", "--key", MODEL_KEY, "--base-url", llm.url);
  expect(await ts("run")).toMatchObject({ code: 0, task: { status: "done" } });
});
