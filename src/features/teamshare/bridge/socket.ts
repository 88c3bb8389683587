import { io } from "socket.io-client";
import type { Login } from "../account.ts";
import { socketUrlOf } from "../addresses.ts";

/**
 * Calls back at every event and every new connection. Neither the events' names nor their contents are published, so
 * each means only "poll now". Returns the function that hangs up.
 */
export function listenForWakes(login: Login, wake: () => void, log: (text: string) => void): () => void {
  const url = socketUrlOf(login.apiUrl, process.env, login.socketUrl);
  if (!url) {
    log(
      "TEAMSHARE_WS_URL is not where this key belongs, so the bridge only polls. To allow it, connect again with it set.",
    );
    return () => {};
  }
  const socket = io(`${url}/agents`, {
    auth: { apiKey: login.key },
    transports: ["websocket"],
    forceNew: true,
    reconnectionDelayMax: 60_000,
  });
  socket.onAny(wake);
  socket.on("connect", () => {
    log("The socket is connected.");
    wake();
  });
  socket.on("connect_error", (error) =>
    log(`The socket cannot connect, so the bridge only polls: ${login.clean(error.message)}`),
  );
  // The client gives up by itself when the server is the one to hang up or to refuse.
  const retry = setInterval(() => socket.active || socket.connect(), 300_000);
  return () => {
    clearInterval(retry);
    socket.close();
  };
}
