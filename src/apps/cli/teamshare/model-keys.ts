import type { Command } from "commander";
import type { KeyRequest } from "#features/teamshare/model-keys.ts";
import { type Answer, changed, columns, next, unchanged } from "../output.ts";
import { managing, remoteId, typedKey } from "./options.ts";

const modelKeys = (): Promise<typeof import("#features/teamshare/model-keys.ts")> =>
  import("#features/teamshare/model-keys.ts");

async function setKey(request: KeyRequest): Promise<Answer> {
  const origin = await (await modelKeys()).setModelKey({ ...request, key: (await typedKey(request.key)) as string });
  const text = changed(`Stored the model key of ${request.agent ?? "all agents"}. It is sent only to ${origin}.`);
  const guessed =
    request.provider || request.baseUrl
      ? ""
      : `\n${next("If it is another provider's, set it again with --provider or --base-url.")}`;
  return { json: { agent: request.agent ?? null, origin }, text: text + guessed };
}

async function showKeys(): Promise<Answer> {
  const keys = (await modelKeys()).listModelKeys();
  return {
    json: { keys },
    text:
      columns(keys.map(({ agent, origin, hint }) => [agent ?? "all agents", hint, origin])) ||
      "No model key is stored.",
  };
}

async function clearKey({ agent }: { agent?: string }): Promise<Answer> {
  const cleared = await (await modelKeys()).clearModelKey(agent);
  const whose = agent ?? "all agents";
  return {
    json: { cleared },
    text: cleared ? changed(`Removed the model key of ${whose}.`) : unchanged(`There is no model key of ${whose}.`),
  };
}

export function registerModelKeys(teamshare: Command): void {
  const key = teamshare.command("key").description("the model keys that agents use");
  key
    .command("set")
    .description("store a model key, bound to one provider")
    .requiredOption("--key <key>", "the key; - reads it from standard input")
    .option("--agent <id>", "only for this agent", remoteId)
    .option("--provider <name>", "whose key it is, such as openrouter")
    .option("--base-url <url>", "the same, by its address")
    .action(managing(setKey));
  key.command("show").description("show where each stored key may go").action(managing(showKeys));
  key
    .command("clear")
    .description("remove a model key")
    .option("--agent <id>", "that of this agent", remoteId)
    .action(managing(clearKey));
}
