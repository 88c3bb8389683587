import { expect, test } from "vitest";
import { nextAfter } from "../../src/features/schedule/schedules.ts";
import { clockAt } from "../support/clock.ts";
import { hookEvents, RECORD } from "../support/hooks.ts";
import { project, type Sandbox } from "../support/sandbox.ts";

const BERLIN = ["--timezone", "Europe/Berlin"];

function at(box: Sandbox, time: string, ...words: string[]) {
  return box.json("schedule", ...words, { env: clockAt(box, time) });
}

async function fired(box: Sandbox, time: string) {
  return (await at(box, time, "run")).fired.map(({ due }: { due: string }) => due.slice(0, 16));
}

test("a daily time fires once on the days that the clocks change, and once for a long sleep", async () => {
  const box = project();
  await at(box, "2031-03-29T12:00Z", "add", "--cron", "30 2 * * *", ...BERLIN, "--to", "pm", "--text", "Good morning");
  // 02:30 does not exist on 30 March, and comes twice on 26 October.
  expect(await fired(box, "2031-03-30T01:10Z")).toEqual([]);
  expect(await fired(box, "2031-03-30T01:31Z")).toEqual(["2031-03-30T01:30"]);
  expect(await fired(box, "2031-10-25T12:00Z")).toEqual(["2031-03-31T00:30"]);
  expect(await fired(box, "2031-10-26T01:10Z")).toEqual(["2031-10-26T00:30"]);
  expect(await fired(box, "2031-10-26T01:31Z")).toEqual([]);
  expect((await box.json("schedule", "list")).schedules).toMatchObject([
    { name: "s1", next: "2031-10-27T01:30:00.000Z" },
  ]);
  expect((await box.json("inbox", "--as", "pm")).messages).toHaveLength(3);
});

test.each(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"])(
  "in %s the next time is always later",
  (timezone) => {
    for (const day of ["03-30", "04-05", "09-07", "10-04", "10-26"]) {
      for (let step = 0; step < 42; step++) {
        const now = Date.parse(`2031-${day}T00:00Z`) + step * 41 * 60_000;
        const wait = (nextAfter({ cron: "*/20 * * * *", timezone }, now) ?? 0) - now;
        expect(wait > 0 && wait <= 80 * 60_000, `${new Date(now).toISOString()}: ${wait}`).toBe(true);
      }
    }
  },
);

test("a firing that is repeated, after a kill or by a rival, does each action once", async () => {
  const box = project({}, { ".team/hooks/backup.sh": RECORD });
  const once = ["--at", "2031-07-01 09:00", ...BERLIN];
  await box.ok("schedule", "add", ...once, "--to", "dev", "--text", "null");
  await box.ok("schedule", "add", ...once, "--hook", "backup");
  await box.ok(
    "schedule",
    "add",
    "Deps",
    ...once,
    "--playbook",
    "investigation",
    "--title",
    "Audit",
    "--text",
    "Look.",
  );
  await box.ok("commit");
  expect((await Promise.all([1, 2].map(() => fired(box, "2031-07-01T07:01Z")))).flat()).toHaveLength(3);
  expect((await box.json("schedule", "list")).schedules).toEqual([]);
  // As a kill between acting and moving on would leave them.
  box.git("checkout", "--", ".team");
  expect(await fired(box, "2031-07-01T07:02Z")).toHaveLength(3);
  await expect.poll(() => box.processes()).toEqual([]);
  expect(hookEvents(box)).toMatchObject([{ event: "schedule", schedule: "s2" }]);
  expect((await box.json("inbox", "--as", "dev")).messages).toMatchObject([{ from: "team", text: "null" }]);
  expect((await box.json("board")).tasks).toMatchObject([{ id: "deps-20310701-0700", playbook: "investigation" }]);
});

test("mistakes are refused when typed, and told to the PM once when found later", async () => {
  const box = project();
  const message = ["--to", "pm", "--text", "Hello"];
  const mistakes = [
    [["--cron", "0 0 31 2 *", ...message], "no date to come"],
    [["--at", "2031-02-30 09:00", ...message], "no date and time"],
    [["--cron", "@daily", "--timezone", "Mars", ...message], "timezone is not valid"],
    [["--in", "20", ...message], "such as 90s"],
    [["--in", "20m", "--hook", "nope"], "no hook nope"],
  ] as const;
  for (const [words, said] of mistakes) expect((await box.team("schedule", "add", ...words)).stderr).toContain(said);
  box.write({
    ".team/schedules/typo.yaml": "corn: '@daily'\n",
    ".team/schedules/gone.yaml": "at: 2020-01-01 09:00\nto: bob\ntext: Renew the key\n",
  });
  for (const _ of [1, 2]) await box.team("schedule", "run");
  expect((await box.json("inbox", "--as", "pm")).messages).toMatchObject([
    { text: expect.stringMatching(/no seat bob[\s\S]*Renew the key/) },
    { text: expect.stringContaining("typo.yaml:1") },
  ]);
  await box.ok("schedule", "remove", "typo");
  await box.ok("schedule", "list");
});
