import { z } from "zod";
import { checkConnections } from "../../hub/connections/pool.ts";
import { addConnection, removeConnection } from "../../hub/connections/store.ts";
import { addGuest, changeGuest, inviteGuest, removeGuest, rotateGuest } from "../../hub/guests.ts";
import { approveSignIn, denySignIn } from "../../hub/oauth/decide.ts";
import { changeHubSettings } from "../../hub/settings.ts";
import { startTunnel, stopTunnel } from "../../hub/tunnel.ts";
import type { HubActions } from "./contract.ts";
import { flag, type Handlers, list, optional, text } from "./handler.ts";

const name = text;
const rights = { admin: flag.optional(), trusted: flag.optional() };
const pairs = z.record(text, text).optional();

export const HUB_ACTIONS: Handlers<HubActions> = {
  addGuest: { takes: { name, kind: optional, ...rights }, run: addGuest },
  inviteGuest: {
    takes: { name, rotate: flag.optional() },
    run: (project, { name, rotate }) => (rotate ? rotateGuest : inviteGuest)(project, name),
  },
  changeGuest: {
    takes: { name, ...rights },
    run: (project, { name, ...change }) => changeGuest(project, name, change),
  },
  removeGuest: { takes: { name }, run: (project, { name }) => removeGuest(project, name) },
  approveSignIn: {
    takes: { id: text, seat: optional, admin: flag.optional() },
    run: (project, { id, ...choice }) => approveSignIn(project, id, choice),
  },
  denySignIn: { takes: { id: text }, run: (project, { id }) => denySignIn(project, id) },
  addConnection: {
    takes: { name, url: optional, headers: pairs, command: list.optional(), env: pairs },
    run: addConnection,
  },
  checkConnection: {
    takes: { name },
    run: async (project, { name }) => ({ tools: [], ...(await checkConnections(project, name))[0] }),
  },
  removeConnection: { takes: { name }, run: (project, { name }) => removeConnection(project, name) },
  tunnel: { takes: { on: flag }, run: (project, { on }) => (on ? startTunnel : stopTunnel)(project) },
  hubSettings: { takes: { name: optional, publicUrl: optional }, run: changeHubSettings },
};
