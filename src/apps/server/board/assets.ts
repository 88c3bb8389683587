import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";
import { listFolder } from "#system/files.ts";
import { buildId, packagePath } from "#system/self.ts";

const POLICY = {
  "default-src": "'none'",
  "script-src": "'self'",
  "style-src": "'self'",
  "img-src": "'self'",
  "connect-src": "'self'",
  "frame-src": "'self'",
  "worker-src": "'self'",
  "manifest-src": "'self'",
  "frame-ancestors": "'none'",
  "base-uri": "'none'",
  "form-action": "'none'",
};

/** xterm.js writes style elements, so it gets a framed page of its own, which holds nothing else. */
const TERMINAL_POLICY = { ...POLICY, "style-src": "'self' 'unsafe-inline'", "frame-ancestors": "'self'" };

const POLICIES: Record<string, typeof POLICY> = {
  "terminal.html": TERMINAL_POLICY,
  // The voice detector is WebAssembly, in a worker that has no page to touch.
  "detector.js": { ...POLICY, "script-src": "'self' 'wasm-unsafe-eval'" },
};

interface Asset {
  plain: Buffer<ArrayBuffer>;
  gzipped?: Buffer<ArrayBuffer>;
}

/** Read at the start, so that an upgrade on disk cannot put a newer page in front of this server. */
export function loadAssets(): Map<string, Asset> {
  const names = listFolder(packagePath("dist", "web"));
  return new Map(names.map((name) => [name, { plain: readFileSync(packagePath("dist", "web", name)) }]));
}

export function sendAsset(context: Context, name: string, asset: Asset): Response {
  const framed = name === "terminal.html";
  const policy = Object.entries(POLICIES[name] ?? POLICY).map((directive) => directive.join(" "));
  const headers = {
    "Content-Type": getMimeType(name) ?? "application/octet-stream",
    "Content-Security-Policy": policy.join("; "),
    "X-Frame-Options": framed ? "SAMEORIGIN" : "DENY",
    "Cache-Control": "private, no-cache",
    ETag: `W/"${buildId}"`,
    Vary: "Accept-Encoding",
  };
  if (context.req.header("If-None-Match") === headers.ETag) return context.body(null, 304, headers);
  if (!context.req.header("Accept-Encoding")?.includes("gzip")) return context.body(asset.plain, 200, headers);
  asset.gzipped ??= gzipSync(asset.plain);
  return context.body(asset.gzipped, 200, { ...headers, "Content-Encoding": "gzip" });
}
