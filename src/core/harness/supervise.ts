import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ifPresent } from "#system/files.ts";
import { errorMessage } from "#system/problems.ts";
import { timestamp } from "#system/text.ts";
import { watchFolders } from "#system/watch.ts";
import { incomingFolders } from "../mail/mailbox.ts";
import { projectRedactor } from "../project/local-files.ts";
import { rememberConversation, resumable, resumedConversation } from "./conversations.ts";
import { Courier } from "./courier.ts";
import type { Activity, Harness, RunningAgent, Signal } from "./harness.ts";
import { signalLog } from "./inside/channel.ts";
import { channelOf } from "./launch-channel.ts";
import { loadHarness } from "./registry.ts";
import { screenWatch } from "./screen-watch.ts";
import { type AgentState, activityOf, advance, initialState } from "./state.ts";
import { followRecords } from "./transcript.ts";

/** Between looks at the screen. An idle agent with no mail is not looked at. */
const LOOK_MS = 1500;
/** The poll behind the watches. */
const POLL_MS = 5000;

interface Supervisor {
  /** Takes in what the agent has written down. */
  read(): void;
  /** Also looks and delivers. Says whether to come back soon, even if no file changes. */
  step(): Promise<boolean>;
  stop(): void;
}

function whenChanged<T>(act: (value: T) => void): (value: T) => void {
  let last: T | undefined;
  return (value) => {
    if (isDeepStrictEqual(value, last)) return;
    act(value);
    last = value;
  };
}

function supervisor(agent: RunningAgent, harness: Harness, onActivity: (activity: Activity) => void): Supervisor {
  const redact = projectRedactor(agent.project, agent.cwd);
  const courier = new Courier(agent, harness);
  const newSignals = followRecords<Signal>(signalLog(channelOf(agent)));
  const look = screenWatch(agent, harness);
  let state = initialState(Date.now(), resumable(agent) ? resumedConversation(agent)?.cost : undefined);
  let transcript: { file: string; read: () => void } | undefined;
  let lookedAt = Date.now();
  const remember = whenChanged(({ session, transcript, cost }: Pick<AgentState, "session" | "transcript" | "cost">) => {
    if (session && transcript) rememberConversation(agent, session, { transcript, cost });
  });
  const publish = whenChanged(onActivity);

  const take = (signal: Signal | undefined): void => {
    if (signal) state = advance(state, signal, Date.now());
    if (signal?.received?.length) courier.confirm(signal.received);
  };
  const followTranscript = (file: string): void => {
    const records = followRecords<never>(file);
    const reader = harness.transcriptReader?.();
    const read = (): void => {
      for (const record of records()) take(reader?.(record));
    };
    transcript = { file, read };
  };
  const read = (): void => {
    // The log is in order, so nothing in it is out of date, even if it was written before this process looked.
    for (const signal of newSignals()) take({ ...signal, at: Math.max(signal.at ?? 0, state.since) });
    if (state.transcript && state.transcript !== transcript?.file) followTranscript(state.transcript);
    transcript?.read();
    remember({ session: state.session, transcript: state.transcript, cost: state.cost });
    publish(activityOf(state, redact));
  };
  const step = async (): Promise<boolean> => {
    read();
    if (Date.now() - lookedAt >= LOOK_MS) {
      lookedAt = Date.now();
      const seen = await look(state);
      read();
      take(seen);
      read();
    }
    // A transcript gets its last lines just after the turn has ended.
    return (await courier.step(state)) || state.phase !== "idle" || Date.now() - state.since < LOOK_MS;
  };
  return { read, step, stop: () => courier.stop() };
}

/** Follows a live agent's state and brings it its mail, until the function returned is called. */
export function superviseAgent(agent: RunningAgent, onActivity: (activity: Activity) => void): () => Promise<void> {
  // The window is the agent's, so a failure is written down instead, and the next step tries again.
  const logFailure = (error: unknown): void =>
    ifPresent(() => appendFileSync(join(agent.folder, "supervisor.log"), `${timestamp()} ${errorMessage(error)}\n`));
  const loaded = loadHarness(agent.config.harness).then((harness) => supervisor(agent, harness, onActivity));
  let steps: Promise<void> = Promise.resolve();
  let queued = false;
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;

  const poke = (): void => {
    if (queued) return;
    queued = true;
    steps = steps
      .then(async () => {
        queued = false;
        clearTimeout(timer);
        if (!stopped && (await (await loaded).step())) timer = setTimeout(poke, LOOK_MS);
      })
      .catch(logFailure);
  };
  const folders = [channelOf(agent), ...incomingFolders(agent.project, agent.seat)];
  const stopWatching = watchFolders({ folders: () => folders, pollMs: POLL_MS }, poke);
  poke();

  return async () => {
    stopped = true;
    stopWatching();
    await steps;
    clearTimeout(timer);
    const { read, stop } = await loaded;
    stop();
    read();
  };
}
