// The tools that the conformance scenarios call, as a server for the hub to share.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { EmptyResultSchema } from "@modelcontextprotocol/sdk/types.js";

const text = { type: "text", text: "Some text." };
const image = { type: "image", mimeType: "image/png", data: "AAAA" };
const audio = { type: "audio", mimeType: "audio/wav", data: "AAAA" };
const resource = { type: "resource", resource: { uri: "test://one", mimeType: "text/plain", text: "More text." } };

const RESULTS = {
  test_simple_text: { content: [text] },
  test_image_content: { content: [image] },
  test_audio_content: { content: [audio] },
  test_embedded_resource: { content: [resource] },
  test_multiple_content_types: { content: [text, image, resource] },
  test_error_handling: { content: [text], isError: true },
};

const server = new McpServer({ name: "conformance-tools", version: "1" });
for (const [name, result] of Object.entries(RESULTS)) server.registerTool(name, { description: name }, () => result);
server.registerTool(
  "test_tool_with_progress",
  { description: "Counts" },
  async ({ _meta, sendNotification, sendRequest }) => {
    for (const progress of [0, 50, 100]) {
      await sendNotification({ method: "notifications/progress", params: { ..._meta, progress, total: 100 } });
      // A client handles a notification after a result that comes in the same read, so each is seen home first.
      await sendRequest({ method: "ping" }, EmptyResultSchema);
    }
    return { content: [text] };
  },
);
await server.connect(new StdioServerTransport());
