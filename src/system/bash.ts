/** How a configured command is run: a failure inside a pipe counts, and so does one on any line of several. */
export function bashCommand(script: string): [string, ...string[]] {
  return ["bash", ...(script.includes("\n") ? ["-e"] : []), "-o", "pipefail", "-c", script];
}
