import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { problemsIn } from "../data/api.ts";
import type { Loaded } from "../data/live.ts";
import { Pending } from "./states.tsx";

/** A component whose code is fetched when it first shows. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const state = signal<Loaded<FunctionComponent<Props>>>({});
  return (props) => {
    useLayoutEffect(() => {
      load().then(
        (view) => (state.value = { view }),
        (error) => (state.value = { problems: problemsIn(error) }),
      );
    }, []);
    const Component = state.value.view;
    return Component ? <Component {...props} /> : <Pending of={state.value} />;
  };
}
