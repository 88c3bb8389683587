import { type Bench, team } from "../frame.ts";

export default async function harness(bench: Bench): Promise<void> {
  const box = bench.sandbox();
  const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } });
  await bench.command(
    "an agent CLI's hook",
    { n: 2.5 },
    team(box, () => ["agent-hook", box.home], { input }),
  );
}
