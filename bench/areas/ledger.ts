import { type Bench, team } from "../frame.ts";
import { backlogLedger, teamLedger } from "../ledgers.ts";

export default async function ledger(bench: Bench): Promise<void> {
  for (const size of bench.settings.sizes) {
    const box = teamLedger(bench, size);
    const backlog = backlogLedger(bench, size);
    const tasks = `${size.toLocaleString("en")} tasks`;
    const large = size > 1000 ? { n: 7, mib: 120 } : undefined;
    await bench.command(
      `\`show\`, ${tasks}`,
      { n: 2.5 },
      team(box, () => ["show", "T9"]),
      backlog(() => ["task", "view", "9", "--plain"]),
    );
    await bench.command(
      `\`board\`, ${tasks}`,
      large ?? { n: 3 },
      team(box, () => ["board"]),
      backlog(() => ["task", "list", "--plain"]),
    );
    await bench.command(
      `\`task\`, ${tasks}`,
      large ?? { n: 3.5 },
      team(box, (run) => ["task", "--title", `New work ${run}`]),
      backlog((run) => ["task", "create", `New work ${run}`, "--plain"]),
    );
    await bench.command(
      `\`set\`, ${tasks}`,
      large ?? { n: 3.5 },
      team(box, (run) => ["set", `T${size}`, "--title", `Renamed ${run}`]),
      backlog((run) => ["task", "edit", `${size}`, "--title", `Renamed ${run}`, "--plain"]),
    );
  }
}
