import axe from "axe-core";
import { expect, test } from "vitest";
import { project } from "../support/sandbox.ts";
import { PHONE, press, sees, useBrowser } from "./browser.ts";
import { engines, speech, wiretap } from "./sound.ts";

const open = useBrowser([
  "--mute-audio",
  "--use-fake-ui-for-media-stream",
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-audio-capture=${speech('Add a dark theme to the settings page. <break time="2s"/>')}`,
]);

test("the microphone dictates into the chat, and a reply is read aloud without its markup", async () => {
  const engine = Object.assign(await engines(), { hears: "Add a dark theme." });
  const box = project({ stt: engine.url, tts: engine.url });
  const { page } = await open(box);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(loaded.join()).not.toMatch(/detector|recorder|listener|call-panel|wasm|speaker/);

  const composer = page.getByLabel("Message pm");
  await composer.fill("Please:");
  await press(page, "Dictate");
  await expect.poll(() => composer.inputValue()).toMatch(/^Please: Add a dark theme\./);
  await press(page, "Dictate");
  await page.getByRole("button", { name: "Dictate", pressed: false }).waitFor();

  await box.ok("say", "owner", "**Yes.** See https://example.com/x.\n\n```sh\nnpm test\n```", { as: "pm" });
  await press(page, "Read aloud");
  await expect.poll(() => engine.spoken).toEqual(["Yes.", "See a link.", "There is code in the chat."]);
});

test("a call on a phone: keywords, a filler, talking over a reply, another microphone and a hidden page", async () => {
  const engine = await engines();
  const box = project({ stt: engine.url, tts: engine.url });
  const { page, go, view } = await open(box, { ...PHONE, permissions: ["microphone", "screen-wake-lock"] });
  const { log, talk } = await wiretap(page);
  const sent = async () => (await view("chat/pm")).messages.filter(({ from }: { from: string }) => from === "owner");
  const say = (text: string, hears = text) => talk(Object.assign(engine, { hears }) && text);
  const call = page.getByRole("region", { name: "Call with pm" });
  const transcript = call.getByRole("log", { name: "Transcript" });
  const settled = () => call.locator(".call-orb.ready").waitFor();
  const transcribed = () => call.locator("[aria-busy=false]").waitFor();
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);

  await go("settings");
  await page.getByLabel("Send word").fill("over, roger");
  await go("chat");
  await press(page, "Call pm");
  await settled();
  expect(log).toEqual(expect.arrayContaining(["awake", "microphone"]));

  await say("Drop every task.");
  await sees(transcript, "Drop every task.");
  await settled();
  expect(await call.getByText("Keep the screen on").count()).toBe(0);
  await say("Scratch that.");
  await sees(transcript, "to send");
  await settled();
  await say("What is left, roger.");
  await expect.poll(sent).toMatchObject([{ text: "What is left", via: "voice" }]);
  await expect.poll(() => log).toContain("play");
  expect(engine.spoken).toEqual(["One moment."]);

  engine.drawOut = true;
  await box.ok("say", "owner", "Two tasks are left. Both are in review. Neither is blocked.", { as: "pm" });
  await expect.poll(() => log.filter((entry) => entry === "play")).toHaveLength(2);
  await expect.poll(() => engine.spoken.slice(1).sort()).toEqual(["Both are in review.", "Two tasks are left."]);

  log.length = 0;
  await say("Ahem.", "(coughs)");
  await expect.poll(() => log).toEqual(["lower", "raise"]);
  await transcribed();
  await say("Merge them both.");
  await expect.poll(() => log).toContain("stop");
  await sees(transcript, "Merge them both.");
  await transcribed();
  await press(call, "Send");
  await expect.poll(sent).toMatchObject([{}, { text: "Merge them both." }]);
  expect(engine.spoken).not.toContain("Neither is blocked.");

  const microphone = () => log.filter((entry) => /microphone|awake/.test(entry));
  await page.evaluate(() => {
    Object.assign(navigator.mediaDevices, { enumerateDevices: async () => [{ kind: "audioinput", label: "Headset" }] });
    navigator.mediaDevices.dispatchEvent(new Event("devicechange"));
  });
  await expect.poll(microphone).toEqual(["microphone off", "microphone"]);
  await setHidden(true);
  await sees(call, "Paused");
  await expect.poll(microphone).toEqual(["microphone off", "microphone", "microphone off"]);
  await setHidden(false);
  await expect.poll(() => microphone().slice(3)).toEqual(["awake", "microphone"]);
  await call.locator(".call-orb.waiting").waitFor();

  await say("One more thing.");
  await sees(transcript, "One more thing.");
  await page.evaluate(axe.source);
  expect((await page.evaluate(() => window.axe.run(".call", { resultTypes: ["violations"] }))).violations).toEqual([]);
  await press(call, "End");
  await expect.poll(() => page.getByLabel("Message pm").inputValue()).toBe("One more thing.");
});

test("with no engine there is no microphone, the browser reads aloud, and news makes a sound", async () => {
  const box = project();
  const { page, go } = await open(box);
  const { log } = await wiretap(page);
  await go("settings");
  await sees(page, "They need an engine");
  expect(await page.getByRole("button", { name: /Dictate|Call pm/ }).count()).toBe(0);
  await page.getByRole("switch", { name: "Sounds" }).click();
  await page.getByRole("switch", { name: "Read replies aloud" }).click();
  await expect.poll(() => log).toEqual(["chime"]);

  await box.ok("say", "owner", "Hello there.", { as: "pm" });
  await expect.poll(() => log).toContain("browser says Hello there.");
  log.length = 0;
  await box.ok("task", "--title", "Stuck");
  await box.ok("set", "T1", "--status", "blocked");
  await expect.poll(() => log.length).toBeGreaterThanOrEqual(3);
});
