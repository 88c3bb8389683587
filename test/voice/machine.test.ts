import fc from "fast-check";
import { expect, test } from "vitest";
import { advance, type CallEvent, FILLER, START } from "../../src/apps/web/voice/machine.ts";
import { before, spokenWords } from "../../src/apps/web/voice/turn.ts";
import { Utterances } from "../../src/apps/web/voice/utterances.ts";

const KEYWORDS = { send: ["over", "câmbio"], cancel: ["scratch that"] };

/** Each method gives the effects of its events, as text. */
function call() {
  const line = {
    state: START,
    now: 0,
    tell: (...events: (CallEvent | CallEvent["type"])[]) =>
      events.flatMap((event) => {
        const whole = (typeof event === "string" ? { type: event } : event) as CallEvent;
        const { state, effects } = advance(line.state, whole, line.now, KEYWORDS);
        line.state = state;
        return effects.map((effect) => Object.values(effect).join(": "));
      }),
    say: (text: string) =>
      line.tell("sound", { type: "heard", text }).filter((effect) => !/^(lower|raise)/.test(effect)),
    reply: (...sentences: string[]) => line.tell({ type: "reply", sentences }),
    at: (now: number, status?: string) => Object.assign(line, { now }).tell({ type: "tick", status }),
  };
  return line;
}

test.each([
  ["Merge it, over.", ["over"], "Merge it"],
  ["Is it done? OVER!", ["over"], "Is it done?"],
  ["Pode seguir, Cambio", ["câmbio"], "Pode seguir"],
  ["Ship it. Over and out.", ["out", "over and out"], "Ship it."],
  ["マージして、どうぞ。", ["どうぞ"], "マージして"],
  ["Go over the plan", ["over"], undefined],
  ["Fix the popover", ["over"], undefined],
  ["Anything", ["", "…"], undefined],
])("the keyword in %s", (text, phrases, rest) => expect(before(text, phrases)).toBe(rest));

test("marks for sounds are not words", () => {
  expect([" [BLANK_AUDIO]", "(coughs)", "*sigh* ...", " Yes (both) [music]"].map(spokenWords)).toEqual([
    "",
    "",
    "",
    "Yes (both)",
  ]);
});

test("a turn grows across pauses, until the keyword sends it or the cancel word clears it", () => {
  const { say } = call();
  expect([say("Drop T1."), say("No, scratch that.")]).toEqual([[], ["cleared"]]);
  expect(say("Over.")).toEqual([]);
  expect([say("Merge T1."), say("Then T2, over.")]).toEqual([[], ["post: Merge T1. Then T2"]]);
});

test("Send waits for the words under way, Clear drops them, and a turn that was not delivered comes back", () => {
  const line = call();
  line.say("First");
  expect(line.tell("sound", "send")).toEqual(["lower", "flush"]);
  expect(line.tell({ type: "heard", text: "second" })).toContain("post: First second");
  expect(line.tell({ type: "unsent", text: "First second" }, "send")).toEqual(["post: First second"]);
  expect(line.tell("sound", "clear", { type: "heard", text: "Never mind, over" }).join()).not.toContain("post");
  expect(line.state.turn).toBe("");
});

test("a reply is spoken sentence by sentence, with the next one prepared", () => {
  const { reply, tell } = call();
  expect(reply("One.", "Two.", "Three.")).toEqual(["speak: One.", "prepare: Two."]);
  expect(tell("said")).toEqual(["speak: Two.", "prepare: Three."]);
  expect(tell("said", "said")).toEqual(["speak: Three."]);
});

test("any sound lowers a reply, and only the owner's words stop it", () => {
  const line = call();
  line.reply("The review of T1 has passed.", "Shall I merge?");
  for (const text of ["", "Thank you.", "review of T1 has"]) {
    expect(line.tell("sound", { type: "heard", text })).toEqual(["lower", "raise"]);
  }
  expect(line.state.turn).toBe("");
  expect(line.tell("sound", { type: "guess", text: "Wait" })).toEqual(["lower", "hush", "raise"]);
  expect(line.tell({ type: "heard", text: "Wait a moment" })).toEqual([]);
  expect(line.state).toMatchObject({ turn: "Wait a moment", queue: [] });
});

test("a reply waits while the owner is talking", () => {
  const { tell, reply } = call();
  tell("sound", { type: "guess", text: "And also" });
  expect(reply("Done.")).toEqual(["prepare: Done."]);
  expect(tell({ type: "guess", text: "And also this" }, { type: "heard", text: "And also this" })).toEqual([
    "speak: Done.",
  ]);
});

test("a slow reply gets one filler, then a status now and then, only into silence", () => {
  const { say, at, tell, reply } = call();
  say("Status, over");
  expect([at(2999), at(3000), tell("said"), at(14_000, "Busy.")]).toEqual([[], [`speak: ${FILLER}`], [], []]);
  expect([at(15_000, "Busy."), tell("said"), at(34_000, "Busy.")]).toEqual([["speak: Busy."], [], []]);
  tell("sound");
  expect(at(35_000, "Busy.")).toEqual([]);
  tell({ type: "heard", text: "" });
  expect(at(36_000, "Busy.")).toEqual(["speak: Busy."]);
  expect([reply("Here."), tell("said"), at(99_000, "Busy.")]).toEqual([["hush", "speak: Here."], [], []]);
});

test("a hidden page pauses the call, and a long absence ends it with the words kept", () => {
  const line = call();
  line.say("Half a thought");
  line.reply("One.");
  expect(line.tell("devices")).toEqual(["listen"]);
  expect(line.tell("hidden", "devices")).toEqual(["hush", "release", "prepare: One."]);
  expect(line.tell("shown")).toEqual(["listen", "speak: One."]);
  line.tell("hidden");
  line.now = 60_001;
  expect(line.tell("shown")).toEqual(["release", "end: Half a thought: true"]);
  expect(line.reply("Late.")).toEqual([]);
});

test("whatever happens, two things are never spoken at once, and nothing is while the call is not live", () => {
  const event = fc.oneof(
    fc.constantFrom("sound", "send", "clear", "said", "hidden", "shown", "devices").map((type) => ({ type })),
    fc.record({ type: fc.constantFrom("guess", "heard"), text: fc.constantFrom("", "go", "go over", "scratch that") }),
    fc.constantFrom({ type: "reply", sentences: ["A.", "B."] }, { type: "tick", status: "Busy." }),
  );
  const property = fc.property(fc.array(event, { maxLength: 40, size: "max" }), (events) => {
    const line = call();
    let speaking = false;
    for (const next of events as CallEvent[]) {
      line.now += 2000;
      if (next.type === "said") speaking = false;
      for (const effect of line.tell(next)) {
        if (effect.startsWith("speak")) expect([speaking, line.state.phase]).toEqual([false, "live"]);
        if (/^(speak|hush)/.test(effect)) speaking = effect !== "hush";
      }
    }
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});

test("frames are cut into utterances: a click is none, a pause ends one, and none is endless", async () => {
  const utterances = new Utterances();
  const feed = (count: number, voiced: boolean) =>
    Array.from({ length: count }, () => utterances.add({ samples: new Int16Array(480), voiced })).filter(Boolean);
  expect([feed(3, true), feed(50, false)]).toEqual([[], []]);
  expect([feed(40, true), feed(10, false), feed(5, true), feed(22, false)]).toEqual([
    ["began", "going"],
    [],
    [],
    ["ended"],
  ]);
  const wav = Buffer.from(await utterances.take().arrayBuffer());
  expect([wav.toString("latin1", 8, 16), wav.readUInt32LE(24), wav.readUInt32LE(40)]).toEqual([
    "WAVEfmt ",
    16_000,
    wav.length - 44,
  ]);
  expect(feed(1000, true)).toContain("ended");
});
