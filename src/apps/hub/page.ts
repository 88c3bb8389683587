import type { Context } from "hono";
import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Problem } from "#system/problems.ts";
import { randomSecret } from "./secrets.ts";

// The few pages that are seen without signing in. The `html` tag escapes all that is put into it.

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif }
main { max-width: 36rem; margin: 14vh auto; padding: 0 1.25rem }
h1 { font-size: 1.35rem; line-height: 1.3 }
h1, p { overflow-wrap: anywhere }
pre { padding: .8rem 1rem; border-radius: .5rem; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
button { font: inherit; padding: .45rem 1.1rem; border: 0; border-radius: .5rem; background: #3451d1; color: #fff; cursor: pointer }
`;

export type Markup = ReturnType<typeof html>;

export interface Page {
  title: string;
  body: Markup;
  status?: ContentfulStatusCode;
  /** Our own code, never anyone's text. */
  script?: string;
}

export function wantsPage(context: Context): boolean {
  return context.req.header("accept")?.includes("text/html") === true;
}

export function page(context: Context, { title, body, status = 200, script }: Page): Response | Promise<Response> {
  const nonce = randomSecret();
  const own = `'nonce-${nonce}'`;
  context.header(
    "Content-Security-Policy",
    `default-src 'none'; style-src ${own}; script-src ${own}; base-uri 'none'; frame-ancestors 'none'`,
  );
  return context.html(
    html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style nonce="${nonce}">${raw(STYLE)}</style>
<main><h1>${title}</h1>${body}</main>
${script && html`<script nonce="${nonce}">${raw(script)}</script>`}
</html>`,
    status,
  );
}

export function problemPage(
  context: Context,
  problems: Problem[],
  status: ContentfulStatusCode,
): Response | Promise<Response> {
  const title = problems.map(({ message }) => message).join(" ");
  return page(context, { title, status, body: html`${problems.map(({ fix }) => html`<p>${fix}</p>`)}` });
}
