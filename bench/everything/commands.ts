import type { Files } from "../../test/support/sandbox.ts";
import type { Bench } from "../frame.ts";
import { sourceFiles } from "../projects.ts";
import { Stopwatch } from "./stopwatch.ts";

const SETUP = `version | commands | ?doctor | config get | config set / limits.rework 2 | config unset / limits.rework
  init / --yes | playbooks | completion / bash`;

const WORK = `task / X --title Work --accept true | set / X --priority high | note / X Noted | decide / Yes --why Because
  show / X | board | commit | dispatch / X | wait / X | peek / dev | review / X | rework / X Again | wait / X | merge / X
  show --diff / X | audit --replay / X | ?audit | revert / X | task / Y --title Think | close / Y --reason Thought
  task / Z --title Run | run --dry-run / Z | run / Z`;

const CREW = `status | digest | dispatch / idler X | attach / idler --print | stop / idler | resume / idler | stop / idler
  set / X --status todo | standby / on | up | pulse status | pulse down | pulse up | down | standby / off`;

const TALK = `say / dev Hello | ask / pm Why | inbox / --as pm --ack | context set / goal Ship | context get
  schedule add / daily --cron @daily --to pm --text Hello | schedule list | schedule run | schedule remove / daily`;

const HUB = `hub add / visitor | hub set / visitor --trusted | hub invite / visitor | hub rotate / visitor | hub agents
  hub status | hub settings | hub remove / visitor`;

const UPKEEP = "reconcile | restore | gc";

async function heldWork(watch: Stopwatch): Promise<void> {
  const id = `H${watch.round}`;
  watch.box.branch(id, { [`${id}.txt`]: "Out of scope.\n" });
  await watch.script(`task / ${id} --title Held --scope docs/** | report / ${id} --branch ${id}`);
  await watch.box.team("review", id);
  await watch.script(`approve / ${id} --reason Fine | merge / ${id}`);
}

async function meeting(watch: Stopwatch): Promise<void> {
  const { meeting } = await watch.team("meeting open / ../other Schema");
  await watch.script(`meeting say / ${meeting.id} Hello | meeting propose / ${meeting.id} Ours | meeting list`);
  await watch.box.ok("meeting", "read", meeting.id, { cwd: "../other" });
  await watch.box.ok("meeting", "propose", meeting.id, "Theirs", { cwd: "../other" });
  await watch.script(`meeting read / ${meeting.id} | meeting agree / ${meeting.id} | meeting close / ${meeting.id}`);
}

export async function timeCommands(watch: Stopwatch): Promise<void> {
  for (const lines of [SETUP, WORK]) await watch.script(lines);
  await heldWork(watch);
  await meeting(watch);
  for (const lines of [CREW, TALK, HUB, UPKEEP]) await watch.script(lines);
}

/** A project of the bash teamsmith. */
function oldLedger(tasks: number): Files {
  const ids = Array.from({ length: tasks }, (_, at) => `T${at + 1}`);
  const rows = ids.map((id, at) => `| ${id} | Part ${at} | dev | - | - | ${at < tasks * 0.6 ? "done" : "todo"} |\n`);
  return {
    ".pi/team/config.sh": 'TEAM_AGENTS="dev"\nTEAM_GATES="true"\n',
    "docs/team/BOARD.md": `| ID | Task | Agent | Branch | Deps | Status |\n|---|---|---|---|---|---|\n${rows.join("")}`,
    ...Object.fromEntries(ids.map((id, at) => [`docs/team/tasks/${id}.md`, `# ${id} · Part ${at}\n\nText.\n`])),
  };
}

/** Commands that run once in a project's life, each timed in a repository of its own. */
export async function timeFirstRuns(bench: Bench, size: { tasks: number; files: number }): Promise<[string, number][]> {
  const starts: [string, Files][] = [
    ["init --yes", sourceFiles(size.files)],
    ["import", oldLedger(size.tasks)],
    ["demo", { "README.md": "A project.\n" }],
  ];
  const times: [string, number][] = [];
  for (const [line, files] of starts) {
    const watch = new Stopwatch(bench.sandbox());
    watch.box.write(files);
    watch.box.git("add", "-A");
    watch.box.git("commit", "-qm", "First commit");
    await watch.script(line);
    times.push([`team ${line}, the first time`, watch.times.get(`team ${line}`) as number]);
  }
  return times;
}
