import type { Command } from "commander";
import type { AccountOptions } from "#features/teamshare/account.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { type Answer, type Cell, changed, columns, next, unchanged } from "../output.ts";
import { managing, remoteId, typedKey, withAccountOptions } from "./options.ts";

const accounts = (): Promise<typeof import("#features/teamshare/account.ts")> =>
  import("#features/teamshare/account.ts");
const links = (): Promise<typeof import("#features/teamshare/links.ts")> => import("#features/teamshare/links.ts");

const LINK = "team teamshare link --project ID --path DIR";

async function connect(options: AccountOptions): Promise<Answer> {
  const { knownAgents, saveLogin, withAccount } = await accounts();
  const key = await typedKey(options.key);
  const known = options.agent || key || process.env.TEAMSHARE_API_KEY ? [] : knownAgents();
  const agents = [];
  for (const agent of known.length > 0 ? known : [options.agent]) {
    const { agentId, userId, name, apiUrl } = await withAccount({ ...options, agent, key }, async (account) => {
      await saveLogin(account);
      return account;
    });
    agents.push({ agentId, userId, name, apiUrl });
  }
  const lines = agents.map(({ name, agentId }) => changed(`Connected as ${name} (${agentId}).`));
  return { json: { agents }, text: [...lines, next(`Tie a project to a repository: ${LINK}`)].join("\n") };
}

async function addAgent(options: AccountOptions): Promise<Answer> {
  // Taken for the only agent's, a second agent's key would replace one that TeamShare never shows again.
  if (!options.agent)
    refuse(USAGE, "No agent is named.", "Say whose key it is: team teamshare add-agent --agent ID --key -");
  const { loginOf, saveLogin } = await accounts();
  const login = loginOf({ ...options, key: await typedKey(options.key) });
  await saveLogin(login);
  return { json: { agentId: login.agentId }, text: changed(`Stored the key of ${login.agentId}, unchecked.`) };
}

async function disconnect({ agent }: { agent: string }): Promise<Answer> {
  const { forgetAgent, knownAgents } = await accounts();
  const removed = await forgetAgent(agent);
  const lines = [
    removed ? changed(`Removed the key of ${agent}.`) : unchanged(`No key of ${agent} is stored here.`),
    ...(knownAgents().includes(agent) ? [next("It is still in ~/.teamshare/config.json. Remove it there too.")] : []),
  ];
  return { json: { agentId: agent, removed }, text: lines.join("\n") };
}

async function link(options: { project?: string; path?: string; autoLand?: boolean; list?: boolean }): Promise<Answer> {
  const { project: projectId, path = ".", autoLand = false, list } = options;
  const { link, listLinks } = await links();
  if (list || (!projectId && !options.path && !autoLand)) {
    const rows = listLinks().map((row) => [row.projectId, row.autoLand ? "auto-land" : "", row.path]);
    return {
      json: { links: listLinks() },
      text: columns(rows) || `No project is linked.\n${next(`Link one: ${LINK}`)}`,
    };
  }
  const made = await link({
    projectId: projectId ?? refuse(USAGE, "No project is named.", `Name it: ${LINK}`),
    path,
    autoLand,
  });
  const landing = autoLand
    ? "Its tasks land on the gates alone."
    : "A task with no acceptance written here waits for approval.";
  return {
    json: { link: made },
    text: `${changed(`Linked ${projectId} to ${made.path}. ${landing}`)}\n${next("Fetch its tasks: team teamshare pull")}`,
  };
}

async function unlink({ project }: { project: string }): Promise<Answer> {
  const old = await (await links()).unlink(project);
  return {
    json: { unlinked: old ?? null },
    text: old ? changed(`Unlinked ${project} from ${old.path}.`) : unchanged(`${project} is not linked.`),
  };
}

async function doctor(options: AccountOptions): Promise<Answer> {
  const login = (await accounts()).loginOf({ ...options, key: await typedKey(options.key) });
  const { checkAccess } = await import("#features/teamshare/doctor.ts");
  const { checks, usable } = await checkAccess(login).finally(() => login.api.connection.close());
  const marks = { ok: ["green", "✓"], refused: ["red", "✗"], untried: ["dim", "○"] } satisfies Record<string, Cell>;
  return {
    ok: usable,
    json: { checks },
    text: columns(checks.map(({ result, call, detail }) => [marks[result], call, detail])),
  };
}

export function registerSetup(teamshare: Command): void {
  const storing = (name: string): Command =>
    withAccountOptions(teamshare.command(name))
      .option("--user <id>", "the id of the agent's user, if the key may not look it up", remoteId)
      .option("--mention <token>", "what follows @ in a mention, if not the agent's name");
  storing("connect").description("check an agent's key, and store it").action(managing(connect));
  storing("add-agent").description("store an agent's key without checking it").action(managing(addAgent));
  teamshare
    .command("disconnect")
    .description("remove an agent's key")
    .requiredOption("--agent <id>", "the agent", remoteId)
    .action(managing(disconnect));
  teamshare
    .command("link")
    .description("tie a TeamShare project to a repository")
    .option("--project <id>", "the TeamShare project", remoteId)
    .option("--path <folder>", "the repository, if not the current one")
    .option("--auto-land", "land its tasks on the gates alone, with no acceptance written here")
    .option("--list", "show the links")
    .action(managing(link));
  teamshare
    .command("unlink")
    .description("refuse a project's work from now on")
    .requiredOption("--project <id>", "the TeamShare project", remoteId)
    .action(managing(unlink));
  withAccountOptions(teamshare.command("doctor"))
    .description("show which calls the key may make, changing nothing")
    .action(managing(doctor));
}
