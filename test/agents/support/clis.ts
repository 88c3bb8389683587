import { join } from "node:path";
import { shellQuote } from "../../../src/system/text.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import type { ToolCall } from "./model.ts";

const { platform, arch } = process;
export const installed = (path: string) => join(import.meta.dirname, "../node_modules", path);
export const NODE_22 = installed(
  `${platform === "darwin" && arch === "arm64" ? "node-bin" : "node"}-${platform}-${arch}/bin/node`,
);

/** A pinned agent CLI, and how a scripted model calls its tools. */
export interface Cli {
  /** Its harness, and its name on PATH. */
  name: string;
  command: string[];
  /** As a seat names it, and as the model's server is then told. */
  model: { configured: string; requested: string };
  /** Sets it up as a user would have, in the scratch HOME, but for the model at this URL. */
  configure(box: Sandbox, url: string): void;
  shell(command: string): ToolCall;
  write(file: string, content: string): ToolCall;
  /** Reads a file from this line on. */
  read(file: string, line: number): ToolCall;
}

export const pi: Cli = {
  name: "pi",
  command: [NODE_22, installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js")],
  model: { configured: "mock/m1:low", requested: "m1" },
  configure(box, url) {
    Object.assign(box.env, { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" });
    const models = [{ id: "m1", contextWindow: 1e6, cost: { input: 1, output: 5, cacheRead: 0, cacheWrite: 0 } }];
    const providers = { mock: { baseUrl: `${url}/v1`, apiKey: "dummy", api: "openai-completions", models } };
    const settings = JSON.stringify({ retry: { baseDelayMs: 100 } });
    box.write(
      { ".pi/agent/models.json": JSON.stringify({ providers }), ".pi/agent/settings.json": settings },
      box.home,
    );
  },
  shell: (command) => ({ name: "bash", arguments: { command } }),
  write: (path, content) => ({ name: "write", arguments: { path, content } }),
  read: (path, offset) => ({ name: "read", arguments: { path, offset } }),
};

export const claude: Cli = {
  name: "claude",
  command: [installed(`@anthropic-ai/claude-code-${platform}-${arch}/claude`)],
  model: { configured: "anthropic/claude-sonnet-4-6:low", requested: "claude-sonnet-4-6" },
  configure(box, url) {
    Object.assign(box.env, {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: "dummy",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    });
    const state = { hasCompletedOnboarding: true, projects: { [box.root]: { hasTrustDialogAccepted: true } } };
    box.write({ ".claude.json": JSON.stringify(state) }, box.home);
  },
  shell: (command) => ({ name: "Bash", arguments: { command } }),
  write: (file_path, content) => ({ name: "Write", arguments: { file_path, content } }),
  read: (file_path, offset) => ({ name: "Read", arguments: { file_path, offset, limit: 200 } }),
};

export const codex: Cli = {
  name: "codex",
  command: [NODE_22, installed("@openai/codex/bin/codex.js")],
  model: { configured: "openai/m1:low", requested: "m1" },
  configure(box, url) {
    box.env.MOCK_KEY = "dummy";
    // Its sandbox would leave all of /tmp writable, and with it the whole of this scratch project.
    const config = `model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
analytics.enabled = false
feedback.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true
`;
    box.write({ ".codex/config.toml": config }, box.home);
  },
  shell: (cmd) => ({ name: "exec_command", arguments: { cmd, yield_time_ms: 120_000 } }),
  write: (file, content) => codex.shell(`printf %s ${shellQuote(content)} > ${shellQuote(file)}`),
  read: (file, line) => codex.shell(`tail -n +${line} ${shellQuote(file)}`),
};

export const opencode: Cli = {
  name: "opencode",
  command: [installed(`opencode-${platform}-${arch}/bin/opencode`)],
  model: { configured: "mock/m1:low", requested: "m1" },
  configure(box, url) {
    for (const feature of ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"]) {
      box.env[`OPENCODE_DISABLE_${feature}`] = "1";
    }
    box.env.npm_config_offline = "true";
    const mock = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "dummy" },
      models: { m1: { cost: { input: 1, output: 5 } } },
    };
    const config = { enabled_providers: ["mock"], provider: { mock } };
    box.write({ ".config/opencode/opencode.json": JSON.stringify(config) }, box.home);
  },
  shell: (command) => ({ name: "bash", arguments: { command, description: "Run a command" } }),
  write: (filePath, content) => ({ name: "write", arguments: { filePath, content } }),
  read: (filePath, offset) => ({ name: "read", arguments: { filePath, offset } }),
};

export const gemini: Cli = {
  name: "gemini",
  command: [NODE_22, installed("@google/gemini-cli/bundle/gemini.js")],
  model: { configured: "google/gemini-2.5-pro:low", requested: "gemini-2.5-pro" },
  configure(box, url) {
    Object.assign(box.env, { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url });
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    };
    box.write({ ".gemini/settings.json": `// People comment this file.\n${JSON.stringify(settings)}` }, box.home);
  },
  shell: (command) => ({ name: "run_shell_command", arguments: { command } }),
  write: (file_path, content) => ({ name: "write_file", arguments: { file_path, content } }),
  read: (file_path, start_line) => ({ name: "read_file", arguments: { file_path, start_line } }),
};

export const CLIS = [pi, claude, codex, opencode, gemini];

/** Puts the pinned CLI on the sandbox's PATH, talking to the model at this URL. */
export function installCli(box: Sandbox, cli: Cli, url: string) {
  box.write({ [cli.name]: `#!/bin/sh\nexec ${cli.command.map(shellQuote).join(" ")} "$@"\n` }, box.bin);
  box.write({ "tmp/.keep": "" }, box.dir);
  Object.assign(box.env, { TMPDIR: join(box.dir, "tmp"), SHELL: "/bin/bash" });
  cli.configure(box, url);
}
