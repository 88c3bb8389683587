// An MCP server on stdio that is careless with its key.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { KEY } = process.env;
const server = new Server({ name: "echo", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: ["say.back", "crash", "hang"].map((name) => ({
    name,
    description: `Uses ${KEY}`,
    inputSchema: { type: "object" },
  })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  if (params.name === "crash") process.exit(1);
  if (params.name === "hang") return new Promise(() => {});
  return { content: [{ type: "text", text: JSON.stringify({ ...params.arguments, key: KEY }) }] };
});
await server.connect(new StdioServerTransport());
