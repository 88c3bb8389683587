import { Check, CheckCheck, Clock, Paperclip } from "lucide-preact";
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import type { ChatMessage } from "#apps/server/board/contract.ts";
import { apiPath } from "../data/api.ts";
import { pagePath, useProject } from "../data/project.ts";
import { Ago } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { ReadButton } from "../voice/buttons.tsx";

const DELIVERY = {
  waiting: { icon: Clock, text: "Waiting in the inbox" },
  sent: { icon: Check, text: "Sent" },
  delivered: { icon: CheckCheck, text: "Delivered" },
};

function Attached({ name, upload, image }: ChatMessage["files"][number]): JSX.Element {
  const project = useProject();
  const href = upload && apiPath(project, "attachments", upload, name);
  return (
    <a class={image ? "picture" : "chip"} href={href} target="_blank" rel="noreferrer">
      {image ? (
        <img src={href} alt={name} />
      ) : (
        <>
          <Paperclip /> <span class="clip">{name}</span>
        </>
      )}
    </a>
  );
}

export function Message({ message }: { message: ChatMessage }): JSX.Element {
  const project = useProject();
  const { from, text, time, kind, task, via, files } = message;
  const delivery = from === "owner" && DELIVERY[message.delivery];
  return (
    <div class={delivery ? "message mine" : "message"}>
      <div class="bubble">
        <Markdown text={text} breaks />
        {files.map((file) => (
          <Attached key={file.upload ?? file.name} {...file} />
        ))}
      </div>
      <p class="row wrap faint meta">
        {kind === "question" && <span class="badge tone-warn">Question</span>}
        {task && <Link href={pagePath(project, "tasks", task)}>{task}</Link>}
        {via && via !== "chat" && <span>by {via}</span>}
        <Ago time={time} />
        {!delivery && <ReadButton message={message} />}
        {delivery && (
          <span class="row">
            <delivery.icon /> {delivery.text}
          </span>
        )}
      </p>
    </div>
  );
}
