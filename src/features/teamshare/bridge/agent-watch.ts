import { type Observer, SILENT } from "#core/project/project.ts";
import { problemsOf, problemText } from "#system/problems.ts";
import { count, some } from "#system/text.ts";
import { identify, type Login } from "../account.ts";
import { pollMs, readSettings } from "../settings.ts";
import { sync } from "../sync/sync.ts";
import { mentionRound } from "./mention-round.ts";
import { Sessions } from "./sessions.ts";
import { listenForWakes } from "./socket.ts";
import { isQuiet } from "./wake.ts";

/** However many events come, polls are this far apart. */
const LEAST_GAP_MS = 2000;
const THOROUGH_EVERY = 10;
const REPEAT_AFTER_MS = 3_600_000;

/** The bridge's work for one agent. Each poll starts from what TeamShare says now, so nothing held back is lost. */
export class AgentWatch {
  readonly login: Login;
  readonly #print: (text: string) => void;
  readonly #sessions: Sessions;
  readonly #told = new Map<string, number>();
  readonly #hangUp: () => void;
  #timer: NodeJS.Timeout | undefined;
  #phase: "waiting" | "polling" | "stopped" = "waiting";
  #woken = false;
  #polledAt = 0;
  #interval = pollMs({});
  /** Polls since comments were last searched for mentions. */
  #lightPolls = THOROUGH_EVERY;

  constructor(login: Login, print: (text: string) => void) {
    this.login = login;
    this.#print = (text) => print(`${login.name ?? login.agentId}: ${login.clean(text)}`);
    this.#sessions = new Sessions(login.agentId);
    const onEvent = (): void => {
      this.#lightPolls = THOROUGH_EVERY;
      this.wake();
    };
    this.#hangUp = listenForWakes(login, onEvent, (text) => this.#tell(text));
    this.wake();
  }

  async stop(): Promise<void> {
    this.#phase = "stopped";
    clearTimeout(this.#timer);
    this.#hangUp();
    await Promise.all([this.#sessions.stop(), this.login.api.connection.close()]);
  }

  /** For what every poll would say again. */
  #tell(text: string): void {
    for (const [said, time] of this.#told) if (Date.now() - time > REPEAT_AFTER_MS) this.#told.delete(said);
    if (this.#told.has(text)) return;
    this.#told.set(text, Date.now());
    this.#print(text);
  }

  /** Polls as soon as the least gap allows. */
  wake(): void {
    this.#woken = true;
    if (this.#phase === "waiting") this.#pollIn(this.#polledAt + LEAST_GAP_MS - Date.now());
  }

  #pollIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      async () => {
        [this.#phase, this.#woken, this.#polledAt] = ["polling", false, Date.now()];
        await this.#poll().catch((error) => {
          for (const problem of problemsOf(error)) this.#tell(problemText(problem));
        });
        if (this.#phase !== "polling") return;
        this.#phase = "waiting";
        if (this.#woken) this.wake();
        else this.#pollIn(this.#interval);
      },
      Math.max(0, ms),
    );
  }

  async #poll(): Promise<void> {
    const settings = readSettings();
    this.#interval = pollMs(settings);
    const observer: Observer = { ...SILENT, notice: (text) => this.#tell(text) };
    const account = await identify(this.login);
    const synced = await sync(account, observer, { quick: true });
    for (const problem of [...synced.unlinked, ...synced.problems]) this.#tell(problemText(problem));
    for (const { project, created, stopped } of synced.repositories) {
      if (created.length > 0) this.#print(`Pulled ${some(created)} into ${project.name}.`);
      if (stopped.length > 0) this.#print(`Stopped ${some(stopped)} in ${project.name}.`);
    }
    if (account.profile?.active === false) return this.#tell("The agent is paused in TeamShare, so nothing starts.");
    if (isQuiet(settings)) return this.#tell("It is quiet hours, so nothing starts until they end.");
    const started =
      settings.harness !== "none" && (await this.#sessions.startNext(synced, settings, () => this.wake()));
    if (started) this.#print(`Working on ${started.id}: ${started.title}`);
    const thorough = ++this.#lightPolls >= THOROUGH_EVERY;
    if (thorough) this.#lightPolls = 0;
    const answered = await mentionRound(account, synced, observer, thorough);
    if (answered > 0) this.#print(`Answered ${count(answered, "mention")}.`);
  }
}
