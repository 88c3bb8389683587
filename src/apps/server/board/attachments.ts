import { existsSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import type { Context } from "hono";
import { type Project, statePath } from "#core/project/project.ts";
import { readBytes, writeAtomic } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { refuse } from "#system/problems.ts";
import type { ChatMessage, Upload } from "./contract.ts";

export const LARGEST_ATTACHMENT = 10 * 1024 * 1024;

/** Only these are shown in place. Anything else, SVG and HTML too, is a download. */
const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

function imageType(name: string): string | undefined {
  return IMAGE_TYPES[extname(name).toLowerCase()];
}

/** The path goes into an agent's prompt, so it keeps to plain characters and to a length that any disk allows. */
function safeName(name: string): string {
  const plain = name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "_");
  return [...plain].slice(-60).join("").replace(/^\.+/, "_") || "file";
}

export function storeUpload(project: Project, typedName: string, content: Uint8Array): Upload {
  const upload = { upload: timeId(), name: safeName(typedName) };
  writeAtomic(statePath(project, "uploads", upload.upload, upload.name), content);
  return upload;
}

export function uploadPath(project: Project, { upload, name }: Upload): string {
  const path = statePath(project, "uploads", upload, name);
  if (/^\w+$/.test(upload) && name === safeName(name) && existsSync(path)) return path;
  return refuse("unknown-attachment", `There is no attachment ${name}.`, "Attach the file again.");
}

export function describeAttachment(project: Project, path: string): ChatMessage["files"][number] {
  const [upload, name] = [basename(dirname(path)), basename(path)];
  if (path !== statePath(project, "uploads", upload, name)) return { name: path };
  return { name, upload, image: imageType(name) !== undefined };
}

export function sendUpload(context: Context, project: Project, upload: Upload): Response {
  const type = imageType(upload.name);
  return context.body(new Uint8Array(readBytes(uploadPath(project, upload)) ?? []), 200, {
    "Content-Type": type ?? "application/octet-stream",
    "Content-Disposition": `${type ? "inline" : "attachment"}; filename*=UTF-8''${encodeURIComponent(upload.name)}`,
    "Content-Security-Policy": "default-src 'none'; sandbox",
  });
}
