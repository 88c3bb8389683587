import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { makeFolder, remove, writeAtomic } from "#system/files.ts";
import { selfCommand } from "#system/self.ts";
import { shellQuote } from "#system/text.ts";
import { changeSettings, makeUserFolder, userPath } from "../settings.ts";
import { carriedEnvironment, plistValue, runSystemTool, xdgFolder } from "./desktop.ts";

const INSTEAD = "Without the website's Run button, a task starts with: team teamshare run --task ID";
const LSREGISTER =
  "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister";

export function handlerFile(): string {
  if (process.platform === "darwin") return join(homedir(), "Applications", "TeamShare Link.app");
  return join(xdgFolder("XDG_DATA_HOME", ".local", "share"), "applications", "team-teamshare.desktop");
}

/** What the desktop runs in a terminal. It keeps the window open, so that a refusal can be read. */
function writeLauncher(): string {
  const file = userPath("run", "open-link");
  const settings = carriedEnvironment().map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  const command = selfCommand("teamshare", "serve", "--").map(shellQuote).join(" ");
  makeUserFolder("run");
  writeAtomic(file, `#!/bin/sh\n${settings.join("")}${command} "$1"\nprintf 'Press Enter to close. '\nread -r _\n`, {
    mode: 0o700,
  });
  return file;
}

/** An argument of an Exec line is escaped once for its quotes, and once more as a value of the file. */
function execWord(word: string): string {
  if (/^[\w./-]+$/.test(word)) return word;
  return `"${word.replace(/["`$\\]/g, "\\$&")}"`.replaceAll("\\", "\\\\").replaceAll("%", "%%");
}

async function registerWithXdg(launcher: string): Promise<void> {
  const entry = [
    "[Desktop Entry]",
    "Type=Application",
    "Name=team for TeamShare",
    `Exec=${execWord(launcher)} %u`,
    "Terminal=true",
    "NoDisplay=true",
    "MimeType=x-scheme-handler/teamshare;",
    "",
  ];
  writeAtomic(handlerFile(), entry.join("\n"));
  await runSystemTool("xdg-mime", ["default", basename(handlerFile()), "x-scheme-handler/teamshare"], INSTEAD);
}

/** macOS hands a link to an application as an event, which only an applet can take without compiled code. */
async function registerWithLaunchServices(launcher: string): Promise<void> {
  const app = handlerFile();
  const script = `on open location link
  tell application "Terminal" to do script (quoted form of ${JSON.stringify(launcher)}) & " " & (quoted form of link)
end open location`;
  const schemes = plistValue([{ CFBundleURLName: "TeamShare", CFBundleURLSchemes: ["teamshare"] }]);
  makeFolder(dirname(app));
  remove(app);
  await runSystemTool("osacompile", ["-o", app, "-e", script], INSTEAD);
  await runSystemTool(
    "plutil",
    ["-replace", "CFBundleURLTypes", "-xml", schemes, join(app, "Contents", "Info.plist")],
    INSTEAD,
  );
  await runSystemTool("codesign", ["--force", "--sign", "-", app], INSTEAD);
  await runSystemTool(LSREGISTER, ["-f", app], INSTEAD);
}

/** Handles teamshare:// links for this user. The probe lights up the website's Run button, so it is on only with this. */
export async function registerHandler(): Promise<void> {
  try {
    await (process.platform === "darwin" ? registerWithLaunchServices : registerWithXdg)(writeLauncher());
  } catch (error) {
    remove(handlerFile());
    throw error;
  }
  await changeSettings((settings) => (settings.registered = true));
}

export async function unregisterHandler(): Promise<void> {
  await changeSettings((settings) => (settings.registered = undefined));
  remove(handlerFile());
}
