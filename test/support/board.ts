import { chromium } from "playwright-core";
import { which } from "../../src/system/exec.ts";
import { serve } from "./hub.ts";
import type { Sandbox } from "./sandbox.ts";

/** Starts `team serve`, and gives its address with ways to call the owner's API. */
export async function serveBoard(box: Sandbox, port = "0") {
  const { url, token, link, ...server } = await serve(box, "--port", port);
  const headers = { Authorization: `Bearer ${token}` };
  const call = (path: string, init: RequestInit = {}) => fetch(`${url}${path}`, { headers, ...init });
  const json = async (path: string, init?: RequestInit) => {
    const response = await call(`/api/projects/home/${path}`, init);
    return { ...(await response.json()), status: response.status };
  };
  return {
    ...{ server, url, link, headers, call, json },
    view: async (path: string) => (await json(`views/${path}`)).view,
    act: (name: string, input: unknown) => json(`actions/${name}`, { method: "POST", body: JSON.stringify(input) }),
  };
}

export function launchChromium(args: string[] = []) {
  const names = [process.env.CHROMIUM ?? "chromium", "chromium-browser", "google-chrome"];
  const executablePath = names.map((name) => which(name)).find(Boolean);
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...args] });
}
