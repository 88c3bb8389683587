import type { Sandbox } from "./sandbox.ts";

/** The texts of the PM's unread messages. */
export async function pmMail(box: Sandbox): Promise<string[]> {
  return (await box.json("inbox", "--as", "pm")).messages.map(({ text }) => text);
}
