import { join } from "node:path";
import { expect, test } from "vitest";
import { closing } from "../hub/room.ts";
import { ask, overHttp } from "../support/hub.ts";
import { project } from "../support/sandbox.ts";
import { press, sees, useBrowser } from "./browser.ts";

const open = useBrowser();

test("guests, OAuth requests, connections and the tunnel are managed from the board", async () => {
  const box = project();
  box.write({ [`${box.bin}/cloudflared`]: "#!/bin/sh\necho https://stand-in.trycloudflare.com; exec sleep 600\n" });
  const { page, visit, url } = await open(box);
  const dialog = page.getByRole("dialog");

  await visit("crew");
  await press(page, "Add guest");
  await dialog.getByLabel("Name").fill("scout");
  await press(dialog, "Add");
  const token = /Bearer ([\w.-]+)/.exec(await dialog.getByText("Bearer").innerText())?.[1] ?? "";
  await press(dialog, "Done");
  const scout = await closing(overHttp(url, token));
  await scout.call("hub_status", { state: "working", text: "Reading the docs" });
  await scout.call("hub_context_set", { key: "goal", text: "Ship it" });
  await sees(page.getByRole("region", { name: "Guests" }), "Reading the docs");
  await sees(page.getByRole("region", { name: "Shared notes" }), "Ship it");

  await visit("settings");
  await press(page, "Add connection");
  await dialog.getByLabel(/^Name/).fill("echo");
  await dialog.getByLabel("URL or command").fill(`node "${join(import.meta.dirname, "../hub/echo-server.mjs")}"`);
  await press(dialog, "Add");
  await press(page, "Test");
  await sees(page, /echo offers [1-9]/);
  await page.getByRole("switch", { name: "Tunnel" }).click();
  await sees(page, "https://stand-in.trycloudflare.com/mcp");
  await page.getByRole("switch", { name: "Tunnel", checked: true }).click();
  await page.getByRole("switch", { name: "Tunnel", checked: false }).waitFor();

  const client = {
    client_name: "Helper",
    redirect_uris: ["https://client.example/cb"],
    token_endpoint_auth_method: "none",
  };
  const registered = await ask(
    `${url}/oauth/register`,
    "POST",
    { "Content-Type": "application/json" },
    JSON.stringify(client),
  );
  const query = {
    client_id: JSON.parse(registered.body).client_id,
    response_type: "code",
    code_challenge: "c".repeat(43),
  };
  await ask(`${url}/oauth/authorize?${new URLSearchParams({ ...query, code_challenge_method: "S256" })}`);
  await visit("needs");
  await sees(page.getByRole("article"), "client.example");
  await page.getByLabel("Seat", { exact: true }).fill("cloud");
  await press(page, "Approve");
  await sees(page.getByRole("navigation"), "cloud");

  await visit("crew");
  await press(page, "Manage scout");
  await press(dialog, "Remove");
  await sees(dialog, "Its mail is kept.");
  await press(dialog, "Remove");
  await dialog.waitFor({ state: "detached" });
  await expect(scout.call("hub_whoami")).rejects.toThrow();
});
