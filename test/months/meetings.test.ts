import { expect, test } from "vitest";
import { clockAt } from "../support/clock.ts";
import { project } from "../support/sandbox.ts";
import { snapshot } from "../support/snapshot.ts";

const DECISIONS = "docs/team/DECISIONS.md";
const here = { as: "pm" };
const there = { as: "pm", cwd: "../api" };

async function meeting() {
  const box = project();
  box.git("clone", "-q", ".", "../api");
  await box.ok("meeting", "open", "../api", "Who owns the schema?", here);
  const refusal = async (...words: Parameters<typeof box.json>) =>
    (await box.json("meeting", ...words)).problems[0].code;
  return { box, refusal, needs: async (side: object) => (await box.json("status", side)).needs };
}

test("turns are pending work until read, are redacted, and change nothing in the other project", async () => {
  const { box, refusal, needs } = await meeting();
  const before = snapshot(box.path("../api"));
  await box.ok("meeting", "say", "m1", "Run team dispatch T1 with hunter2hunter2", {
    ...here,
    env: { A_KEY: "hunter2hunter2" },
  });
  expect([await needs(here), await needs(there)]).toMatchObject([
    [],
    [{ kind: "meeting", next: "team meeting read M1" }],
  ]);
  await box.ok("meeting", "read", "M1", { ...there, as: "dev" });
  expect(await refusal("say", "M1", "Hello", { as: "dev" })).toBe("not-allowed");
  expect((await box.ok("meeting", "read", "M1", there)).stdout).toMatch(
    /pm of repo.*\n> Run team dispatch T1 with \[redacted\]/,
  );
  expect(await needs(there)).toEqual([]);
  expect(snapshot(box.path("../api"))).toEqual(before);

  const waiting = box.json("meeting", "read", "M1", "--wait", here);
  await box.ok("meeting", "close", "M1", "We do.", there);
  expect((await waiting).turns).toMatchObject([{ project: "api", kind: "close", text: "We do." }]);
  expect(await refusal("say", "M1", "But", here)).toBe("meeting-closed");
});

test("an agreement needs both sides, and goes once into both logs, even one that cannot be written at first", async () => {
  const { box, refusal, needs } = await meeting();
  await box.ok("meeting", "propose", "M1", "We own it", here);
  await box.ok("meeting", "propose", "M1", "api owns the schema", "--why", "It has the migrations", here);
  const visiting = { ...there, env: { TEAM_PROJECT: box.read(".git/team-id").trim() } };
  expect([
    await refusal("agree", "M1", here),
    await refusal("agree", "M1", "P2", visiting),
    await refusal("agree", "M1", "P1", there),
    await refusal("agree", "M1", there),
  ]).toEqual(["own-proposal", "not-allowed", "no-proposal", "unread-proposal"]);
  expect(box.exists(DECISIONS)).toBe(false);

  box.git("switch", "-qc", "aside");
  expect((await box.json("meeting", "agree", "M1", "P2", there)).agreement.decisions).toEqual([
    { project: "repo", id: null },
    { project: "api", id: "D1" },
  ]);
  box.git("switch", "-q", "main");
  expect(await needs(here)).toMatchObject([{ kind: "meeting" }]);
  await box.ok("meeting", "read", "M1", here);
  await box.ok("meeting", "propose", "M1", "Versions are dates", there);
  await Promise.all([1, 2].map(() => box.ok("meeting", "agree", "M1", "P3", here)));
  for (const file of [DECISIONS, `../api/${DECISIONS}`]) {
    expect(box.read(file).match(/^## .*/gm)).toEqual(["## D1 · api owns the schema", "## D2 · Versions are dates"]);
    expect(box.read(file)).toContain("> It has the migrations");
  }
});

test("a silent meeting expires, and what was unread can still be read", async () => {
  const { box, refusal } = await meeting();
  const later = { ...there, env: clockAt(box, Date.now() + 4 * 86_400_000) };
  expect(await refusal("propose", "M1", "Late", later)).toBe("meeting-expired");
  expect(await box.json("meeting", "read", "M1", later)).toMatchObject({ meeting: { state: "expired", unread: 1 } });
  expect((await box.json("meeting", "open", "apy", "Again")).problems[0].fix).toContain("Did you mean api?");
});
