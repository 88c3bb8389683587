import DOMPurify from "dompurify";
import MarkdownIt from "markdown-it";

/** A hold shows its change in a diff fence. Other languages are left plain. */
function highlight(code: string, language: string): string {
  if (language !== "diff") return "";
  return markdown.utils
    .escapeHtml(code)
    .replace(/^[+].*/gm, "<ins>$&</ins>")
    .replace(/^-.*/gm, "<del>$&</del>");
}

// An image would be fetched as soon as it is seen, so it stays a link.
const markdown = new MarkdownIt({ linkify: true, highlight }).disable("image");
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

DOMPurify.addHook("afterSanitizeAttributes", (node) => {
  if (node.tagName === "A") {
    node.setAttribute("target", "_blank");
    node.setAttribute("rel", "noopener noreferrer");
  }
  if (node.tagName === "PRE" || node.tagName === "TABLE") node.setAttribute("tabindex", "0");
  // Whatever level its author chose, it stands below the page's own headings.
  if (/^H\d$/.test(node.tagName)) node.setAttribute("aria-level", "3");
});

export function renderMarkdown(text: string, breaks: boolean): DocumentFragment | null {
  return DOMPurify.sanitize(markdown.set({ breaks }).render(text), {
    RETURN_DOM_FRAGMENT: true,
    ALLOWED_ATTR: ["href", "title", "start"],
    ALLOWED_URI_REGEXP: /^(https?:|mailto:|\d+$)/i,
  });
}
