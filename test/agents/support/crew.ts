import { execFileSync } from "node:child_process";
import { expect, onTestFailed, onTestFinished } from "vitest";
import { brief, type Files, project, type Sandbox } from "../../support/sandbox.ts";
import { type Cli, installCli } from "./clis.ts";
import { ScriptedModel } from "./model.ts";

/** A seat's window, as a person at its keyboard has it. */
export class Window {
  readonly #box: Sandbox;
  readonly #seat: string;

  constructor(box: Sandbox, seat: string) {
    this.#box = box;
    this.#seat = seat;
  }

  #tmux(command: string, ...args: string[]) {
    const words = ["-u", "-S", this.#box.state("tmux"), command, "-t", `=team:=${this.#seat}`, ...args];
    return execFileSync("tmux", words, { env: this.#box.env, encoding: "utf8", stdio: "pipe" });
  }

  screen() {
    return this.#tmux("capture-pane", "-p");
  }

  /** Keys by tmux's names for them, such as Enter, Escape and C-u. */
  press(...keys: string[]) {
    this.#tmux("send-keys", ...keys);
  }

  /** Types without Enter, and waits until the text shows. */
  async type(text: string) {
    this.press("-l", text);
    await expect.poll(() => this.screen()).toContain(text);
  }
}

/** A project whose seat `dev` and whose PM run a real CLI against a scripted model. */
export async function crewOf(cli: Cli, config: object = {}, files: Files = {}) {
  const model = await new ScriptedModel().start();
  const seat = { harness: cli.name, model: cli.model.configured };
  const box = project({ agents: { dev: seat }, pm: seat, ...config }, files);
  installCli(box, cli, model.url);
  // Where the courier has to type, it types this.
  model.aboveAll("You have mail", cli.shell("team inbox --ack"));

  // A prompt or mail that the CLI cannot take itself is in a file.
  model.aboveAll("Your instructions are in", ({ messages }) => {
    const told = messages.findLast(({ text }) => text.includes("Your instructions are in"))?.text ?? "";
    const file = /instructions are in (\S+)\. /.exec(told)?.[1] ?? "";
    return cli.read(file, Math.max(1, box.read(file).split("\n").length - 100));
  });

  const window = new Window(box, "dev");
  const status = async () => (await box.json("status")).seats.find(({ name }) => name === "dev");
  const unread = async (name = "dev") => (await box.json("inbox", "--as", name)).messages.map(({ text }) => text);
  const reaches = (state: string) => expect.poll(status).toMatchObject({ state });

  let seen = "";
  onTestFinished(async () => {
    const views = [["status"], ["peek", "dev", "--lines", "20"], ["peek", "pm", "--lines", "20"]];
    seen = (await Promise.all(views.map((view) => box.team(...view)))).map(({ output }) => output).join("\n");
  });
  onTestFailed(() => {
    const messages = model.requests.at(-1)?.messages.slice(-3) ?? [];
    console.error([seen, ...messages.map(({ role, text }) => `${role}: ${text.slice(-500)}`)].join("\n"));
  });

  return {
    box,
    model,
    window,
    status,
    unread,
    reaches,
    /** Writes the brief of T1 and starts it on `dev`. */
    async dispatch(text: string, acceptance?: string) {
      box.write({
        "docs/team/tasks/T1.md": `${brief({ id: "T1", title: "Greet" }, acceptance)}\n## Context\n\n${text}\n`,
      });
      await box.ok("dispatch", "T1");
    },
    /** Waits until the model has been sent this text, and its turn is over with the inbox empty. */
    async hears(text: string) {
      await expect.poll(() => model.heard(text)).toBeGreaterThan(0);
      await expect.poll(unread).toEqual([]);
      await reaches("idle");
    },
  };
}
