import { timeIdAt } from "../../src/system/ids.ts";
import { serveBoard } from "../../test/support/board.ts";
import { addGuest, overHttp } from "../../test/support/hub.ts";
import type { Files, Sandbox } from "../../test/support/sandbox.ts";
import type { Bench } from "../frame.ts";
import { teamLedger } from "../ledgers.ts";
import { sourceFiles } from "../projects.ts";

// One pass over the commands, MCP tools and HTTP routes, on a small project and a large one, to find what grows.

const SMALL = { tasks: 100, files: 100, commits: 10, messages: 100 };
const LARGE = { tasks: 10_000, files: 20_000, commits: 5000, messages: 100_000 };

const WORKER = 'echo "$RANDOM" >> "$TEAM_TASK.txt"; git add "$TEAM_TASK.txt"; git commit -qm Work';

/** A `?` marks a command that may exit 1 here, as `audit` does on made-up evidence. */
const COMMANDS = `version | ?doctor | config get | config set limits.rework 2 | init --yes | playbooks | gc | restore | completion bash
  task X --title Work --accept true | set X --priority high | note X Noted | decide Yes --why Because | show X | board | commit
  dispatch X | wait X | peek dev | review X | rework X Again | wait X | merge X | show X --diff | audit --replay X | ?audit | revert X
  task Y --title Think | close Y --reason Thought | task Z --title Run | run Z --dry-run | run Z | reconcile
  status | digest | standby on | standby off | pulse status | stop dev | say dev Hello | ask pm Why | inbox --as pm --ack
  context set goal Ship | context get | meeting list | schedule list | hub status | hub agents | hub rotate scout | down`;

const TOOLS: [string, object?][] = [
  ["hub_whoami"],
  ["hub_team"],
  ["hub_status", { state: "working", text: "Busy" }],
  ["hub_context_set", { key: "goal", text: "Ship" }],
  ["hub_context_get"],
  ["hub_send", { to: "boss", text: "Hello" }],
  ["hub_wait"],
  ["hub_inbox", { last: 20 }],
  ["hub_task_list"],
  ["hub_task_show", { id: "T1" }],
  ["hub_task_note", { id: "T1", text: "Noted" }],
  ["hub_task_create", { title: "More" }],
  ["hub_overview"],
  ["hub_settings"],
];

const VIEWS = "machine cards crew jobs needs task/Z attempts/Z log/Z diff/Z chat/pm notes hub decisions config";

const ACTIONS: [string, object][] = [
  ["create", { set: { title: "More" } }],
  ["edit", { id: "T1", set: { priority: "low" } }],
  ["note", { id: "T1", text: "Noted" }],
  ["say", { to: "pm", text: "Hello" }],
  ["decide", { text: "Yes", why: "Because" }],
];

/** Acknowledged mail between the owner and the PM, a message every five minutes. */
function messageFiles(amount: number): Files {
  const files: Files = {};
  for (let at = 0; at < amount; at++) {
    const time = Date.now() - (amount - at) * 300_000;
    const [from, to] = at % 2 ? ["owner", "pm"] : ["pm", "owner"];
    const id = timeIdAt(time, "00old000");
    files[`${to}/done/${id.slice(0, 4)}/${id}.json`] = JSON.stringify({
      id,
      from,
      to,
      text: "Old.",
      time: new Date(time),
    });
  }
  return files;
}

async function projectOf(bench: Bench, { tasks, files, commits, messages }: typeof LARGE): Promise<Sandbox> {
  const seats = { agents: { dev: { harness: "command", command: WORKER } }, limits: { backlog: tasks } };
  const box = teamLedger(bench, tasks, { gates: ["true"], ...seats });
  box.write(sourceFiles(files));
  box.git("add", "-A");
  box.git("commit", "-qm", "Add the source");
  const commit = (at: number): string =>
    `commit refs/heads/main\ncommitter A <a@example.com> ${at} +0000\ndata 0\n${at === 0 ? "from refs/heads/main^0\n" : ""}\n`;
  const input = Array.from({ length: commits }, (_, at) => commit(at)).join("");
  await box.spawn("git", ["fast-import", "--quiet"], { input }).done;
  await addGuest(box, "scout");
  box.write(messageFiles(messages), box.state("mail"));
  return box;
}

/** Each measure's time in the second of two rounds, when caches and checkouts are warm. */
async function timeAll(box: Sandbox): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  const time = async (measure: string, work: () => Promise<unknown>): Promise<void> => {
    const started = performance.now();
    await work();
    times.set(measure, performance.now() - started);
  };
  const check = (name: string, answer: { problems?: object[]; ok?: boolean }): void => {
    if (answer.ok === false) throw new Error(`${name}: ${JSON.stringify(answer.problems)}`);
  };
  const boss = await addGuest(box, "boss", "--admin");
  for (const round of [1, 2]) {
    const numbered = (text: string): string => text.replace(/\b[XYZ]\b/g, `$&${round}`);
    for (const line of COMMANDS.split(/\s*[|\n]\s*/)) {
      const args = numbered(line.replace("?", "")).split(" ");
      await time(`\`team ${line.replace("?", "")}\``, () =>
        line.startsWith("?") ? box.team(...args) : box.ok(...args),
      );
    }
  }
  const board = await serveBoard(box);
  const agent = await overHttp(board.url, boss.token);
  for (const _round of [1, 2]) {
    for (const [name, input] of TOOLS)
      await time(`MCP \`${name}\``, async () => check(name, await agent.call(name, input)));
    for (const view of VIEWS.split(" ")) {
      await time(`HTTP view \`${view}\``, async () =>
        check(view, await board.json(`views/${view.replace("Z", "Z2")}`)),
      );
    }
    for (const [name, input] of ACTIONS)
      await time(`HTTP action \`${name}\``, async () => check(name, await board.act(name, input)));
  }
  await agent.close();
  return times;
}

export default async function everything(bench: Bench): Promise<void> {
  const small = await timeAll(await projectOf(bench, SMALL));
  const large = await timeAll(await projectOf(bench, LARGE));
  for (const [measure, ms] of small) {
    bench.add({ measure, result: `${ms.toFixed(0)} ms small, ${large.get(measure)?.toFixed(0)} ms large` });
  }
}
