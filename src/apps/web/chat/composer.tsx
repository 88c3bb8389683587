import type { Signal } from "@preact/signals";
import { ArrowUp, Paperclip, X } from "lucide-preact";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Upload } from "#apps/server/board/contract.ts";
import { act, apiPath, refusal, request } from "../data/api.ts";
import { useProject } from "../data/project.ts";
import { stored } from "../data/stored.ts";
import { attempt, Button } from "../ui/controls.tsx";
import { Spinner } from "../ui/states.tsx";
import { DictateButton } from "../voice/buttons.tsx";

/** The text that is typed to a seat and not sent yet. */
export function chatDraft(project: string, seat: string): Signal<string> {
  return stored(`chat-draft/${project}/${seat}`, "");
}

function upload(project: string, file: File): Promise<Upload> {
  // The server checks too, but a browser that is cut off while it sends never sees the answer.
  if (file.size > 10 * 1024 * 1024) {
    const fix = "Put it in the repository, and name its path.";
    throw refusal("too-large", `${file.name} is over the limit of 10 MiB.`, fix);
  }
  return request(apiPath(project, "attachments", file.name), { method: "POST", body: file });
}

export function Composer({ seat }: { seat: string }): JSX.Element {
  const project = useProject();
  const draft = chatDraft(project, seat);
  const files = stored<Upload[]>(`chat-files/${project}/${seat}`, []);
  const picker = useRef<HTMLInputElement>(null);
  const [uploading, setUploading] = useState(0);
  const blank = !draft.value.trim() && files.value.length === 0;

  const attach = async (chosen: FileList | null | undefined): Promise<void> => {
    const waiting = [...(chosen ?? [])];
    setUploading((count) => count + waiting.length);
    for (const file of waiting) {
      await attempt(async () => {
        const stored = await upload(project, file);
        files.value = [...files.value, stored];
      });
      setUploading((count) => count - 1);
    }
  };
  const send = async (): Promise<void> => {
    const [text, attachments] = [draft.value, files.value];
    if (uploading || (!text.trim() && attachments.length === 0)) return;
    // Emptied at once, so that the next message can be typed while this one is on its way.
    [draft.value, files.value] = ["", []];
    try {
      await act(project, "say", { to: seat, text, attachments });
    } catch (error) {
      [draft.value, files.value] = [text + draft.value, [...attachments, ...files.value]];
      throw error;
    }
  };
  const takeFiles = (event: Event, transfer: DataTransfer | null): void => {
    if (!transfer?.files.length) return;
    event.preventDefault();
    attach(transfer.files);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    attempt(send);
  };

  return (
    <div class="composer">
      {files.value.length > 0 && (
        <div class="row wrap">
          {files.value.map((file) => (
            <span class="chip" key={file.upload}>
              <span class="clip">{file.name}</span>
              <Button
                look="icon"
                icon={X}
                label={`Remove ${file.name}`}
                run={() => (files.value = files.value.filter((kept) => kept !== file))}
              />
            </span>
          ))}
        </div>
      )}
      <textarea
        rows={1}
        aria-label={`Message ${seat}`}
        placeholder={`Message ${seat}…`}
        value={draft.value}
        onInput={({ currentTarget }) => (draft.value = currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => takeFiles(event, event.clipboardData)}
        onDrop={(event) => takeFiles(event, event.dataTransfer)}
      />
      <div class="row">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
            currentTarget.value = "";
          }}
        />
        <Button look="icon" icon={Paperclip} label="Attach files" run={() => picker.current?.click()} />
        <DictateButton draft={draft} />
        {uploading > 0 && <Spinner />}
        <span class="grow" />
        <button
          type="button"
          class="icon primary"
          aria-label="Send"
          disabled={blank || uploading > 0}
          onClick={() => attempt(send)}
        >
          <ArrowUp />
        </button>
      </div>
    </div>
  );
}
