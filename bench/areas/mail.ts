import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { listFolder } from "../../src/system/files.ts";
import { type Bench, team } from "../frame.ts";
import { teamLedger } from "../ledgers.ts";

export default async function mail(bench: Bench): Promise<void> {
  const size = Math.max(...bench.settings.sizes);
  const box = teamLedger(bench, size);
  const tasks = `${size.toLocaleString("en")} tasks`;
  await bench.command(
    `\`say\`, ${tasks}`,
    { n: 2.5 },
    team(box, (run) => ["say", "dev", `Message ${run}`]),
  );
  await bench.command(
    `\`inbox\`, ${tasks}`,
    { n: 2.5 },
    team(box, () => ["inbox"], { as: "dev" }),
  );
  await bench.interval("`say` until a waiting `inbox --wait` has it", { n: 4 }, async () => {
    const reader = box.start(["inbox", "--wait", "--ack"], { as: "pm" });
    while (listFolder(box.state("mail/pm/listening")).length === 0) await setTimeout(20);
    const started = performance.now();
    const sender = box.start(["say", "pm", "Ready."]);
    await once(reader.child.stdout, "data");
    const ms = performance.now() - started;
    await Promise.all([sender.done, reader.done]);
    return ms;
  });
}
