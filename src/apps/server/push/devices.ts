import { join } from "node:path";
import { type Project, statePath } from "#core/project/project.ts";
import { readJson, readJsonFolder, remove, removeFile, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import type { Seen } from "./news.ts";
import type { Category } from "./notices.ts";

export interface Subscription {
  endpoint: string;
  expirationTime?: number | null;
  keys: { p256dh: string; auth: string };
}

export interface Device {
  subscription: Subscription;
  categories: Category[];
  /** By project. What a project had when the device first saw it is never announced. */
  seen: Record<string, Seen>;
}

function devicesFolder(home: Pick<Project, "stateDir">): string {
  return statePath(home, "push", "devices");
}

function deviceFile(home: Project, endpoint: string): string {
  return join(devicesFolder(home), `${sha256(endpoint)}.json`);
}

export function readDevices(home: Project): Device[] {
  return readJsonFolder(devicesFolder(home));
}

export function readDevice(home: Project, endpoint: string): Device | undefined {
  return readJson(deviceFile(home, endpoint));
}

export function saveDevice(home: Project, device: Device): void {
  writeJson(deviceFile(home, device.subscription.endpoint), device, { mode: 0o600 });
}

export function dropDevice(home: Project, endpoint: string): void {
  removeFile(deviceFile(home, endpoint));
}

export function dropAllDevices(home: Pick<Project, "stateDir">): void {
  remove(devicesFolder(home));
}
