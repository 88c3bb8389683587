import { createServer } from "node:net";
import { childEnvironment } from "#system/environment.ts";
import { errorCode } from "#system/problems.ts";
import type { SeatConfig } from "../project/config-schema.ts";
import type { Project } from "../project/project.ts";
import { pathWithTeam } from "../project/shim.ts";
import { teamHome } from "../project/state-folder.ts";
import { launchFolder, type SeatRecord, seatRecords } from "./seat-record.ts";

/** An agent CLI sets these for its children. Another that saw them would refuse to start, or take on that session. */
const NESTING = [
  /^CLAUDE(CODE|_PID|_PROJECT_DIR|_ENV_FILE|_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|MESSAGING_\w+))$/,
  /^CODEX_(THREAD_ID|CI|SANDBOX\w*)$/,
  /^GEMINI_CLI(_NO_RELAUNCH|_NESTED_SESSION|_IN_SHELL)?$/,
  /^OPENCODE(_PID)?$/,
  /^PI_CODING_AGENT$/,
];

/** These describe the dispatcher's terminal. The window has its own. */
const TERMINAL = /^(TERM|TERM_PROGRAM(_VERSION)?|COLUMNS|LINES|OLDPWD)$/;

/** Below the ranges from which systems hand out ports to outgoing connections. */
const PORTS = { first: 20_000, count: 10_000 };

function isTaken(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on("error", (error) => resolve(errorCode(error) === "EADDRINUSE"));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(false)));
  });
}

export async function freePort(project: Project): Promise<number> {
  const given = seatRecords(project).map(({ port }) => port);
  for (;;) {
    const port = PORTS.first + Math.floor(Math.random() * PORTS.count);
    if (!given.includes(port) && !(await isTaken(port))) return port;
  }
}

export function promptFileOf(project: Project, record: Pick<SeatRecord, "seat" | "launch">): string {
  return launchFolder(project, record, "prompt.md");
}

export function agentEnvironment(project: Project, config: SeatConfig, record: SeatRecord): NodeJS.ProcessEnv {
  const inherited = Object.entries(childEnvironment()).filter(
    ([name]) => ![...NESTING, TERMINAL].some((kind) => kind.test(name)),
  );
  const env = { ...Object.fromEntries(inherited), ...config.env };
  return {
    ...env,
    PATH: pathWithTeam(project, env.PATH),
    PWD: record.cwd,
    TEAM_HOME: teamHome(),
    TEAM_PROJECT: project.id,
    TEAM_SEAT: record.seat,
    TEAM_TASK: record.task,
    TEAM_MODEL: record.model,
    TEAM_PORT: String(record.port),
    TEAM_PROMPT_FILE: promptFileOf(project, record),
  };
}
