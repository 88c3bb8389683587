export const CLIENT_KINDS = ["claude-code", "codex", "cursor", "grok-bot", "custom"] as const;

/** The one piece of config that connects a client. */
export interface Snippet {
  where: string;
  text: string;
}

/** Whether the client's own process runs on a person's machine, and so can use a local address. */
export function runsLocally(kind: string): boolean {
  return ["claude-code", "codex", "cursor"].includes(kind);
}

export function snippetFor(kind: string, url: string, token: string): Snippet {
  const bearer = `Bearer ${token}`;
  switch (kind) {
    case "claude-code":
      return {
        where: "Run this in the folder where Claude Code works",
        text: `claude mcp add --transport http team "${url}" --header "Authorization: ${bearer}"`,
      };
    case "codex":
      return {
        where: "Add this to ~/.codex/config.toml",
        text: `[mcp_servers.team]\nurl = "${url}"\nhttp_headers = { Authorization = "${bearer}" }`,
      };
    case "cursor":
      return {
        where: "Add this to ~/.cursor/mcp.json",
        text: JSON.stringify({ mcpServers: { team: { url, headers: { Authorization: bearer } } } }, null, 2),
      };
    default:
      return {
        where: "Add an MCP server (Streamable HTTP) with these settings",
        text: `URL: ${url}\nHeader: Authorization: ${bearer}`,
      };
  }
}
