import { render } from "preact";
import { navigate } from "wouter-preact/use-browser-location";
import { connect } from "./data/live.ts";
import { App } from "./shell/app.tsx";

connect();
// The service worker names the page of a notification that was tapped.
if (navigator.serviceWorker) navigator.serviceWorker.onmessage = ({ data }) => navigate(data.path);
render(<App />, document.body);
