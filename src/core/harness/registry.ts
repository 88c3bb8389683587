import { refuse } from "#system/problems.ts";
import { type HarnessName, harnessAdvice, isHarnessName } from "../project/harness-names.ts";
import type { Harness } from "./harness.ts";

/** An agent CLI that `init` can find and `doctor` can check. */
export interface AgentCli {
  name: HarnessName;
  title: string;
  /** What to look for on PATH. It prints its version for `--version`. */
  program: string;
  /** The oldest version that is known to work. A preset, which has never been run, has none. */
  floor?: string;
  install?: string;
}

/** In the order that `init` prefers them. */
export const AGENT_CLIS: AgentCli[] = [
  { name: "pi", title: "Pi", program: "pi", floor: "1.11.0", install: npm("@earendil-works/pi-coding-agent") },
  {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    floor: "2.1.358",
    install: npm("@anthropic-ai/claude-code"),
  },
  { name: "codex", title: "Codex", program: "codex", floor: "0.177.4", install: npm("@openai/codex") },
  { name: "opencode", title: "opencode", program: "opencode", floor: "1.19.5", install: npm("opencode-ai") },
  { name: "gemini", title: "Gemini CLI", program: "gemini", floor: "0.72.0", install: npm("@google/gemini-cli") },
  { name: "antigravity", title: "Antigravity CLI", program: "agy" },
  { name: "copilot", title: "Copilot CLI", program: "copilot", install: npm("@github/copilot") },
  { name: "goose", title: "Goose", program: "goose" },
  { name: "openhands", title: "OpenHands", program: "openhands", install: "uv tool install openhands --python 3.12" },
  { name: "aider", title: "Aider", program: "aider" },
  { name: "cline", title: "Cline", program: "cline" },
];

function npm(name: string): string {
  return `npm install -g ${name}@latest`;
}

const presets = (): Promise<typeof import("./presets.ts")> => import("./presets.ts");

const LOADERS: Record<HarnessName, () => Promise<Harness>> = {
  pi: async () => (await import("./clis/pi.ts")).pi,
  claude: async () => (await import("./clis/claude.ts")).claude,
  codex: async () => (await import("./clis/codex.ts")).codex,
  opencode: async () => (await import("./clis/opencode.ts")).opencode,
  gemini: async () => (await import("./clis/gemini.ts")).gemini,
  antigravity: async () => (await presets()).antigravity,
  copilot: async () => (await presets()).copilot,
  goose: async () => (await presets()).goose,
  openhands: async () => (await presets()).openhands,
  aider: async () => (await presets()).aider,
  cline: async () => (await presets()).cline,
  api: async () => (await import("./api.ts")).apiHarness,
  command: async () => (await import("./command.ts")).commandHarness,
};

export async function loadHarness(name: string): Promise<Harness> {
  if (!isHarnessName(name)) refuse("unknown-harness", `There is no harness ${name}.`, harnessAdvice(name));
  return { program: AGENT_CLIS.find((cli) => cli.name === name)?.program, ...(await LOADERS[name]()) };
}
