import type { Sandbox } from "./sandbox.ts";

const SHIFTED_DATE = `const Real = Date;
const shift = Number(process.env.CLOCK_SHIFT);
globalThis.Date = new Proxy(Real, {
  construct: (_, args) => (args.length > 0 ? new Real(...args) : new Real(Real.now() + shift)),
  get: (_, key) => (key === "now" ? () => Real.now() + shift : Real[key]),
});`;

/** The environment of a process whose wall clock runs on from this time. */
export function clockAt(box: Sandbox, time: string | number) {
  const file = `${box.dir}/clock.cjs`;
  if (!box.exists(file)) box.write({ [file]: SHIFTED_DATE });
  return { NODE_OPTIONS: `--require=${file}`, CLOCK_SHIFT: String(new Date(time).getTime() - Date.now()) };
}
