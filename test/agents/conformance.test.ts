import { join } from "node:path";
import { expect, test } from "vitest";
import { addGuest, serve } from "../support/hub.ts";
import { project } from "../support/sandbox.ts";
import { installed, NODE_22 } from "./support/clis.ts";
import { proxy } from "./support/proxy.ts";

// The rest are about resources, prompts, completion, logging, sampling, elicitation and resuming streams, which the hub
// does not offer.
const SCENARIOS = `server-initialize ping tools-list server-sse-multiple-streams dns-rebinding-protection
  tools-call-simple-text tools-call-image tools-call-audio tools-call-embedded-resource tools-call-mixed-content
  tools-call-error tools-call-with-progress`.split(/\s+/);

test("the hub passes the MCP conformance scenarios that apply to it", async () => {
  const box = project();
  await box.ok(
    "hub",
    "connect",
    "kit",
    "--",
    process.execPath,
    join(import.meta.dirname, "support/conformance-tools.mjs"),
  );
  // The suite sends no token, and knows no prefix on the names of tools.
  const url = await proxy((await serve(box)).url, {
    headers: { authorization: `Bearer ${(await addGuest(box, "suite")).token}` },
    request: (body) => body.replace('"name":"test_', '"name":"kit__test_'),
  });
  const suite = installed("@modelcontextprotocol/conformance/dist/index.js");
  for (const scenario of SCENARIOS) {
    const { code, output } = await box.spawn(NODE_22, [suite, "server", "--url", `${url}/mcp`, "--scenario", scenario])
      .done;
    expect.soft(output, scenario).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/);
    expect.soft(code, scenario).toBe(0);
  }
});
