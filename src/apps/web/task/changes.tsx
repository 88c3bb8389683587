import { FileDiff, MessageSquarePlus, RefreshCw, ShieldAlert } from "lucide-preact";
import { Fragment, type JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ChangedFile, Diff, DiffLine, TaskView } from "#apps/server/board/contract.ts";
import { act, problemsIn, readView } from "../data/api.ts";
import type { Loaded } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { Button, Form } from "../ui/controls.tsx";
import { plural } from "../ui/format.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { ApproveForm } from "./evidence.tsx";

/** Past these, a file starts folded, so that a large change opens at once. */
const OPEN_LINES = 500;
const OPEN_FILES = 30;
const SIGNS = { add: "+", del: "-", normal: " ", hunk: "" };

function LineComment(props: { id: string; path: string; line: DiffLine; close: () => void }): JSX.Element {
  const { id, path, line, close } = props;
  const project = useProject();
  const place = `${path}:${line.now ?? line.was}${line.kind === "del" ? " (removed)" : ""}`;
  const send = async (comment: string): Promise<string> => {
    const text = `On ${place}\n\n    ${SIGNS[line.kind]}${line.text}\n\n${comment}`;
    const { news } = await act(project, "rework", { id, text });
    close();
    return news;
  };
  return (
    <div class="line-comment">
      <Form
        submit="Send as rework"
        run={(field) => send(field("text"))}
        buttons={<Button label="Cancel" run={close} />}
      >
        <textarea
          name="text"
          rows={3}
          required
          aria-label={`Comment on ${place}`}
          placeholder="What should change here?"
        />
      </Form>
    </div>
  );
}

function FilePanel({ file, id, unfolded }: { file: ChangedFile; id?: string; unfolded: boolean }): JSX.Element {
  const [open, setOpen] = useState(unfolded);
  const [commented, setCommented] = useState<number>();
  useEffect(() => {
    if (commented !== undefined)
      document.activeElement?.parentElement?.nextElementSibling?.querySelector("textarea")?.focus();
  }, [commented]);
  const row = (line: DiffLine, at: number): JSX.Element => (
    <Fragment key={at}>
      <div class={`line ${line.kind}`}>
        <span class="number">{line.was}</span>
        <span class="number">{line.now}</span>
        {id && line.kind !== "hunk" && (
          <button
            type="button"
            aria-label={`Comment on ${line.kind === "del" ? "removed " : ""}line ${line.now ?? line.was}`}
            onClick={({ currentTarget }) => {
              currentTarget.focus();
              setCommented(at);
            }}
          />
        )}
        <span class="sign">{SIGNS[line.kind]}</span>
        <span class="text">{line.text}</span>
      </div>
      {id && commented === at && (
        <LineComment id={id} path={file.path} line={line} close={() => setCommented(undefined)} />
      )}
    </Fragment>
  );
  return (
    <details class="panel file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="panel-head">
        <span class="mono path">{file.from ? `${file.from} → ${file.path}` : file.path}</span>
        {file.protection && (
          <span class="badge tone-warn">
            <ShieldAlert /> {file.protection === "test" ? "Protected test" : "Runner config"}
          </span>
        )}
        {file.change && <span class="chip">{file.change}</span>}
        <span class="grow" />
        <span class="tone-good">+{file.added}</span>
        <span class="tone-bad">−{file.removed}</span>
      </summary>
      {open && file.lines.map(row)}
      {file.lines.length === 0 && !file.cut && <p class="panel-body faint">No lines of text changed.</p>}
      {file.cut && <p class="panel-body faint">The rest is too long to show here. Read it with team show --diff.</p>}
    </details>
  );
}

export function Changes({ task, report, review }: TaskView): JSX.Element {
  const project = useProject();
  const [loaded, setLoaded] = useState<Loaded<Diff | null>>({});
  const load = (): Promise<void> =>
    readView(project, "diff", task.id).then(
      (view) => setLoaded({ view }),
      (error) => setLoaded({ problems: problemsIn(error) }),
    );
  useEffect(() => void load(), [task.status, report?.commit]);
  const diff = loaded.view;
  if (diff === undefined) return <Pending of={loaded} />;
  const refresh = task.status === "wip" && <Button look="quiet" icon={RefreshCw} label="Refresh" run={load} />;
  if (!diff?.files.length) {
    return (
      <Empty icon={FileDiff} title="No changes" hint="The task's commits show here.">
        {refresh}
      </Empty>
    );
  }
  const id = ["wip", "review", "blocked"].includes(task.status) ? task.id : undefined;
  return (
    <div class="stack">
      <div class="row wrap muted">
        <span class="grow">
          {plural(diff.files.length, "file")} at <code>{diff.commit.slice(0, 8)}</code>
        </span>
        {id && (
          <span class="row faint">
            <MessageSquarePlus /> Pick a line number to send a comment to the worker
          </span>
        )}
        {refresh}
      </div>
      {diff.files.map((file, at) => (
        <FilePanel key={file.path} file={file} id={id} unfolded={at < OPEN_FILES && file.lines.length <= OPEN_LINES} />
      ))}
      {task.status === "review" && review?.verdict === "HOLD" && !review.approval && (
        <ApproveForm id={task.id} commit={diff.commit} />
      )}
    </div>
  );
}
