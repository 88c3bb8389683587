import { InvalidArgumentError } from "commander";
import ms from "ms";

/** Reads a length of time with its unit, and gives milliseconds. */
export function timeSpan(value: string): number {
  const span = /^\d.{0,30}[a-z]$/i.test(value) ? ms(value as ms.StringValue) : 0;
  if (!(span > 0 && span <= ms("10y"))) throw new InvalidArgumentError("Give a time such as 90s, 20m, 2h or 3d.");
  return span;
}
