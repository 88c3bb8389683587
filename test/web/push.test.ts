import { expect, test } from "vitest";
import { pushDevice } from "../support/outside.ts";
import { brief, project } from "../support/sandbox.ts";
import { DESKTOP, press, sees, useBrowser } from "./browser.ts";

const open = useBrowser(["--host-resolver-rules=MAP board.test 127.0.0.1", "--no-proxy-server"]);

test("a device subscribes, chooses its categories and shows a notification whose tap opens the task", async () => {
  const box = project({}, { "docs/team/tasks/T1.md": brief({ id: "T1", title: "Rotate keys" }) });
  const device = await pushDevice();
  const { page, go, url } = await open(box, { ...DESKTOP, permissions: ["notifications"] });
  // The browser's own subscription would be with its maker's push service.
  await page.addInitScript((json) => {
    const subscription = { ...json, toJSON: () => json, unsubscribe: async () => sessionStorage.clear() };
    Object.assign(PushManager.prototype, {
      getSubscription: async () => (sessionStorage.subscribed ? subscription : null),
      subscribe: async () => Object.assign(sessionStorage, { subscribed: true }) && subscription,
    });
  }, device.subscription);
  await go("settings");
  const devtools = await page.context().newCDPSession(page);
  const { errors, data = "" } = await devtools.send("Page.getAppManifest");
  expect([errors, JSON.parse(data).display]).toEqual([[], "standalone"]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  await page.getByRole("switch", { name: "Push notifications" }).click();
  await page.getByRole("switch", { name: "Landed" }).click();
  await page.getByRole("switch", { name: "Landed", checked: false }).waitFor();
  await page.reload();
  await page.getByRole("switch", { name: "Landed", checked: false }).waitFor();
  await press(page, "Send a test");
  await sees(page, "The test is on its way.");
  await box.ok("set", "T1", "--status", "blocked");
  await expect.poll(() => device.got.map(({ title }) => title.split(" · ")[0])).toEqual(["Test", "T1 needs you"]);

  const registered = new Promise<string>((resolve) =>
    devtools.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first.registrationId),
    ),
  );
  await devtools.send("ServiceWorker.enable");
  const message = { origin: url, registrationId: await registered, data: JSON.stringify(device.got[1]) };
  const [worker = await page.context().waitForEvent("serviceworker")] = page.context().serviceWorkers();
  // Chromium forgets a notification that is listed while it is being shown, so the test waits for the showing to end.
  await worker.evaluate(`{
    const show = registration.showNotification.bind(registration);
    self.shown = new Promise((resolve) => (registration.showNotification = (...args) => show(...args).then(resolve)));
    undefined;
  }`);
  await devtools.send("ServiceWorker.deliverPushMessage", message);
  const title = await worker.evaluate(`shown.then(() => registration.getNotifications()).then(([notification]) => {
    const tap = new NotificationEvent("notificationclick", { notification });
    dispatchEvent(Object.assign(tap, { waitUntil: (opening) => opening.catch(() => {}) }));
    return notification.title;
  })`);
  expect(title).toBe(device.got[1]?.title);
  await page.waitForURL("**/tasks/T1");

  await go("settings");
  await page.getByRole("switch", { name: "Push notifications", checked: true }).click();
  await page.getByRole("switch", { name: "Push notifications", checked: false }).waitFor();
});

test("a page that came over plain http says why push and the microphone are off, and names publicUrl", async () => {
  const { page: first, url } = await open(project({ publicUrl: "https://board.test", stt: "http://127.0.0.1:1" }));
  const context = first.context();
  await context.addCookies((await context.cookies()).map((cookie) => ({ ...cookie, domain: "board.test" })));
  const page = await context.newPage();
  await page.goto(`${url.replace("127.0.0.1", "board.test")}/p/home/settings`);
  await sees(page, "Push notifications are off. Browsers allow notifications only over https");
  await sees(page, "Open the board at its publicUrl, https://board.test");
  await press(page, "Call pm");
  await sees(page, "Browsers allow the microphone only over https");
});
