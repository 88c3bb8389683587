import { expect, test } from "vitest";
import { room } from "../hub/room.ts";
import { serveBoard } from "../support/board.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { COMMIT, crew, promptOf, script } from "../support/worker.ts";

const ANSWERS = {
  "the board": async (box: Sandbox, replyTo: string) =>
    (await serveBoard(box)).act("say", { to: "dev", text: "Blue.", replyTo }),
  hub_send: async (box: Sandbox, reply_to: string) =>
    (await room(["boss --admin"], box)).agents[0].call("hub_send", { to: "dev", text: "Blue.", reply_to }),
};

test.for(Object.entries(ANSWERS))("an answer by %s returns the task that the question blocked", async ([, answer]) => {
  const box = crew();
  script(box, "T1", 'team ask owner "Which colour?"; team report --blocked --summary "I need the colour"', COMMIT);
  await box.ok("dispatch", "T1");
  expect((await box.json("wait", "T1")).task.status).toBe("blocked");
  const [question] = (await box.json("inbox")).messages;
  expect(await answer(box, question.id)).toMatchObject({ ok: true });
  expect(await promptOf(box, "T1", 2)).toContain("> Blue.");
  await box.ok("wait", "T1");
});
