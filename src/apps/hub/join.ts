import type { Context } from "hono";
import { html } from "hono/html";
import type { Guest } from "#core/project/guests.ts";
import type { Project } from "#core/project/project.ts";
import { refuse } from "#system/problems.ts";
import { page } from "./page.ts";
import { holderOfPass, JOIN_CODES, SEAT_TOKENS } from "./passes.ts";
import { hubName } from "./settings.ts";
import { snippetFor } from "./snippets.ts";

/** A link may be fetched again, since a chat's preview or a failed first try would otherwise spoil it. */
const MOST_USES = 10;

const COPY = `const [button, text] = ["button", "pre"].map((name) => document.querySelector(name));
button.onclick = async () => {
  getSelection().selectAllChildren(text);
  await navigator.clipboard?.writeText(text.textContent).catch(() => {});
  button.textContent = document.execCommand("copy") || navigator.clipboard ? "Copied" : "Selected: copy it";
};`;

function agentsText(project: Project, guest: Guest, mcpUrl: string, token: string): string {
  const snippet = snippetFor(guest.kind, mcpUrl, token);
  const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hub_whoami"}}';
  return `You are invited to the team of ${hubName(project)}, as "${guest.name}".
Its agents share mail, notes and a board of tasks through one MCP server, the hub.

1. Connect. The token is yours alone: keep it out of repositories and messages.
${snippet.where}:

${snippet.text}

A client may need a restart to see a new server. Until then, any tool can be called like this:

curl "${mcpUrl}" -H "Authorization: Bearer ${token}" -H "Content-Type: application/json" -H "Accept: application/json, text/event-stream" -d '${call}'

2. Call hub_whoami, to see who is here and whether you have mail.
3. Say what you are doing with hub_status, and read the shared notes with hub_context_get.
4. For work, see hub_task_list, take a task with hub_task_claim, push a branch, and call hub_task_report.
5. Whenever you are free, call hub_wait, with the ids of the messages that you last got as ack.
6. Answer with hub_send, and give reply_to.
`;
}

function personsPage(context: Context, project: Project, guest: Guest, link: string): Response | Promise<Response> {
  const body = html`<p>Paste this into the agent's chat. It will connect itself as <b>${guest.name}</b>.</p>
<pre>Fetch ${link} and follow it, to join my team.</pre>
<p><button type="button" aria-live="polite">Copy</button></p>
<p>To set the agent up yourself, <a href="${link}" rel="nofollow">get its config</a>.
Anyone who has this link can take the seat until the link expires.</p>`;
  return page(context, { title: `Join ${hubName(project)}`, body, script: COPY });
}

/** A browser gets a page to copy from. Anything else redeems the link, and gets a token of its own. */
export function answerJoin(context: Context, project: Project, origin: string): Response | Promise<Response> {
  const code = context.req.param("code");
  const pass = JOIN_CODES.find(project, code);
  const guest = holderOfPass(project, pass);
  if (!pass || !guest || SEAT_TOKENS.grants(project).filter(({ link }) => link === pass.link).length >= MOST_USES) {
    refuse("unknown-link", "This link is not valid, or no longer.", "Ask for a new one: team hub invite NAME");
  }
  if (context.req.raw.method === "HEAD") return context.body(null);
  // Agents' fetch tools take HTML too, but only a browser asks for it first.
  if (context.req.header("accept")?.startsWith("text/html") && context.req.query("format") !== "text") {
    return personsPage(context, project, guest, `${origin}/join/${code}?format=text`);
  }
  return context.text(agentsText(project, guest, `${origin}/mcp`, SEAT_TOKENS.issue(project, pass)));
}
