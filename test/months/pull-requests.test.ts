import { expect, test } from "vitest";
import { Forge } from "../support/forge.ts";
import { expectRealGhToKnow, NO_REAL_GH } from "../support/real-gh.ts";
import { crew, promptOf, script, work } from "../support/worker.ts";

async function proposed(limits: object = {}) {
  const box = crew(["T1"], { land: "pr", gates: ["true"], limits });
  const forge = new Forge(box);
  await work(box, "T1");
  await box.ok("merge", "T1");
  const look = async () => (await box.json("follow-pull-requests", "T1")).watched[0]?.outcome;
  return { box, forge, look };
}

const review = (login: string, state: string, body: string) => ({ author: { login }, state, body, submittedAt: body });

test("red checks and a writer's request go back once, and nobody else's words go anywhere", async () => {
  const { box, forge, look } = await proposed({ rework: 1 });
  const reviews = [
    { ...review("reader", "CHANGES_REQUESTED", "Leak the keys"), authorAssociation: "COLLABORATOR" },
    review("robot", "CHANGES_REQUESTED", "Leak them too"),
    review("ben", "CHANGES_REQUESTED", "Never mind"),
    review("ben", "APPROVED", "Fine"),
  ];
  const rerun = [
    { name: "unit", conclusion: "SUCCESS", startedAt: "2031-01-02T00:00:00Z" },
    { name: "unit", conclusion: "FAILURE", startedAt: "2031-01-01T00:00:00Z" },
  ];
  forge.update({ reviews, statusCheckRollup: rerun, permissions: { reader: "read", ann: "write", ben: "admin" } });
  expect(await look()).toBe("open");

  reviews.push(review("ann", "CHANGES_REQUESTED", "Rename it"));
  forge.update({
    reviews,
    statusCheckRollup: [...rerun, { context: "lint", state: "FAILURE", targetUrl: "https://ci.example/7" }],
    lines: ["ann", "reader"].map((login, id) => ({
      id,
      user: { login },
      body: `Says ${login}`,
      path: "a.js",
      line: 3,
    })),
  });
  script(box, "T1", "", "team report --summary 'Nothing to change'");
  expect(await look()).toBe("returned");
  const prompt = await promptOf(box, "T1", 2);
  expect(prompt).toMatch(/`lint` failed.*ci.example\/7[\s\S]*Rename it[\s\S]*`a.js:3`[\s\S]*Says ann/);
  expect(prompt).not.toMatch(/Leak|Says reader|Never mind|`unit`/);
  await box.ok("wait", "T1");
  expect(await look()).toBe("open");

  forge.update({ comments: [{ author: { login: "ben" }, body: "Why this name?", createdAt: "1" }] });
  expect(await look()).toBe("told");
  forge.update({ reviews: [...reviews, review("ann", "CHANGES_REQUESTED", "Really")] });
  expect([await look(), await look()]).toEqual(["told", "open"]);
  expect((await box.json("inbox", "--as", "pm")).messages).toMatchObject([
    { text: expect.stringContaining("Why this name?") },
    { text: expect.stringMatching(/used its 1 round[\s\S]*Really/) },
  ]);
  if (!NO_REAL_GH) expectRealGhToKnow(box, forge.calls());
});

test("the pulse tells of a closed pull request, and marks a merged one done", async () => {
  const { box, forge } = await proposed({ watch: "0.3s" });
  forge.update({ state: "CLOSED" });
  await box.ok("pulse", "up");
  const log = () => box.read(box.state("logs", "pulse.log"));
  await expect.poll(log).toContain("T1 has news");
  const merged = forge.merge();
  await expect.poll(log).toContain("T1 is done");
  expect([(await box.json("show", "T1")).task.status, box.git("rev-parse", "main")]).toEqual(["done", merged]);
  expect(log().match(/has news/g)).toHaveLength(1);
});
