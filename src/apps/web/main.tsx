import { render } from "preact";
import { connect } from "./data/live.ts";
import { App } from "./shell/app.tsx";

connect();
render(<App />, document.body);
