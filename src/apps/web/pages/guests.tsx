import { Ellipsis, Plus } from "lucide-preact";
import type { JSX } from "preact";
import type { Invitation, Seat } from "#apps/server/board/contract.ts";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { Button, Checkbox, Copyable, Field, Options } from "../ui/controls.tsx";
import { ask, choose, closeDialog, showDialog, showForm } from "../ui/dialog.tsx";

const TRUST = "Its branches are reviewed unasked, which runs their code on this machine.";

function showInvitation(name: string, { joinUrl, joinExpires, snippet }: Invitation): void {
  showDialog(
    `Connect ${name}`,
    <div class="stack">
      <p class="muted">Either of these lets an agent into the seat. They are shown only this once.</p>
      <div class="field">
        <span>
          Join link{" "}
          <span class="faint">
            paste it into the agent's chat before{" "}
            {new Date(joinExpires).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
          </span>
        </span>
        <Copyable label="the join link" text={joinUrl} />
      </div>
      <div class="field">
        <span>{snippet.where}</span>
        <Copyable label="the snippet" text={snippet.text} />
      </div>
      <div class="buttons">
        <Button look="primary" label="Done" run={closeDialog} />
      </div>
    </div>,
  );
}

export function AddGuest(): JSX.Element {
  const project = useProject();
  const kinds = useView(project, "hub").view?.kinds;
  const add = (): void =>
    showForm(
      { title: "Add a guest", submit: "Add" },
      <>
        <div class="fields">
          <Field label="Name">
            <input name="name" required placeholder="scout" />
          </Field>
          <Field label="Client">
            <select name="kind">
              <Options values={kinds ?? []} />
            </select>
          </Field>
        </div>
        <Checkbox name="admin" label="Admin" hint="It may create, dispatch and merge tasks, and manage the hub." />
        <Checkbox name="trusted" label="Trusted" hint={TRUST} />
      </>,
      async (field) => {
        const guest = {
          name: field("name"),
          kind: field("kind"),
          admin: !!field("admin"),
          trusted: !!field("trusted"),
        };
        showInvitation(guest.name, await act(project, "addGuest", guest));
      },
    );
  return <Button icon={Plus} label="Add guest" disabled={!kinds} run={add} />;
}

export function GuestMenu({ name, guest }: Seat): JSX.Element {
  const project = useProject();
  const invite = async (rotate: boolean): Promise<void> =>
    showInvitation(name, await act(project, "inviteGuest", { name, rotate }));
  const change = (rights: object): Promise<unknown> => act(project, "changeGuest", { name, ...rights });
  const confirm = (submit: string, explanation: string, run: () => unknown): void =>
    ask({ title: `${submit} ${name}`, explanation, submit, run });
  const choices = [
    { label: "New link and snippet", run: () => invite(false) },
    {
      label: "Rotate",
      hint: "Revokes its tokens",
      run: () => confirm("Rotate", "Its tokens and links stop working, and you get new ones.", () => invite(true)),
    },
    { label: guest?.admin ? "Make a member" : "Make an admin", run: () => change({ admin: !guest?.admin }) },
    guest?.trusted
      ? { label: "Stop trusting", run: () => change({ trusted: false }) }
      : { label: "Trust", run: () => confirm("Trust", TRUST, () => change({ trusted: true })) },
    {
      label: "Remove",
      run: () =>
        confirm("Remove", "Its tokens and links stop working. Its mail is kept.", () =>
          act(project, "removeGuest", { name }),
        ),
    },
  ];
  return <Button look="icon" icon={Ellipsis} label={`Manage ${name}`} run={() => choose(name, choices)} />;
}
