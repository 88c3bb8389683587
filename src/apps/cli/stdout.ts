import { fstatSync, writeSync } from "node:fs";
import { errorCode } from "#system/problems.ts";

// Making `process.stdout` for a pipe takes a tenth of a short command's time, so answers go straight to the descriptor.

let streaming = false;
let readerGone = false;

export function stdoutIsTerminal(): boolean {
  return fstatSync(1).isCharacterDevice() && process.stdout.isTTY === true;
}

export function writeStdout(text: string): void {
  let rest = Buffer.from(text);
  try {
    while (!streaming && rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch (error) {
    // A reader that has had enough, such as `head`, is no failure, and a slow one is left to the stream.
    if (errorCode(error) === "EPIPE") readerGone = true;
    else if (errorCode(error) === "EAGAIN") streaming = true;
    else throw error;
  }
  if (streaming) process.stdout.write(rest);
}

/** Whether all that was printed has really been written out. */
export async function stdoutDelivered(): Promise<boolean> {
  return streaming ? !(await new Promise((resolve) => process.stdout.write("", resolve))) : !readerGone;
}
