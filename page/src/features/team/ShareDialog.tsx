/** Where an owner says who has the plan. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { closeDialog } from "../../store/layout";
import { Dialog } from "../../ui/Dialog";
import { IconButton } from "../../ui/Icon";
import { copy } from "../../ui/Notices";
import type { Access, Share } from "../../wire";
import { SharingStore } from "./sharing";

const ROLES: [Access, string][] = [
  ["viewer", "Can view"],
  ["commenter", "Can comment"],
  ["editor", "Can edit"],
];

type RoleProps = {
  label: string;
  access: Access | null;
  off?: string;
  onPick(access: Access | null): unknown;
};

function Role({ label, access, off, onPick }: RoleProps): VNode {
  // A choice is shown only while it is on its way. After that, `access` says what came of it.
  const pending = useSignal<{ access: Access | null } | null>(null);
  async function pick(value: string): Promise<void> {
    const choice = { access: ROLES.find(([role]) => role === value)?.[0] ?? null };
    pending.value = choice;
    await onPick(choice.access);
    if (pending.value === choice) pending.value = null;
  }
  return (
    <select
      aria-label={label}
      value={(pending.value ? pending.value.access : access) ?? ""}
      onChange={({ currentTarget }) => pick(currentTarget.value)}
    >
      {off && <option value="">{off}</option>}
      {ROLES.map(([role, words]) => (
        <option key={role} value={role}>
          {words}
        </option>
      ))}
    </select>
  );
}

function Invite({ share }: { share(change: Share): Promise<boolean> }): VNode {
  const name = useSignal("");
  const access = useSignal<Access | null>("commenter");
  async function invite(event: Event): Promise<void> {
    event.preventDefault();
    if (await share({ with: "user", name: name.value.trim(), access: access.value })) name.value = "";
  }
  return (
    <form class="row" onSubmit={invite}>
      <input
        class="grow"
        aria-label="User name"
        placeholder="A user’s name"
        autocapitalize="off"
        spellcheck={false}
        autofocus
        required
        value={name.value}
        onInput={({ currentTarget }) => {
          name.value = currentTarget.value;
        }}
      />
      <Role
        label="What they may do"
        access={access.value}
        onPick={(picked) => {
          access.value = picked;
        }}
      />
      <button type="submit" class="main">
        Add
      </button>
    </form>
  );
}

function Address({ path, label }: { path: string; label: string }): VNode {
  const url = location.origin + path;
  return (
    <div class="command-line">
      <code>{url}</code>
      <IconButton name="copy" label={label} onClick={() => copy(url)} />
    </div>
  );
}

export function ShareDialog({ plan }: { plan: Plan }): VNode {
  const store = useMemo(() => new SharingStore(plan.address.artifact), [plan]);
  useEffect(() => store.follow(), [store]);
  const share = (change: Share): Promise<boolean> => store.change(change);
  const [sharing, problem] = [store.known.value, store.refusal.value || store.outage.value];
  const { members = [], link = null, removed = [], new_link: linkPath } = sharing ?? {};
  return (
    <Dialog title="Share this plan" class="sharing" onClose={closeDialog}>
      <Invite share={share} />
      {problem && (
        <p class="caution" role="alert">
          {problem}
        </p>
      )}
      <ul aria-label="Who has this plan" hidden={!sharing}>
        <li class="row">
          <b class="grow clip">{plan.who(plan.me).name} (you)</b>
          <span class="soft">Owner</span>
        </li>
        {members.map(({ name, access, by_link }) => (
          <li key={name} class="row">
            <span class="grow clip">
              <b>{name}</b> {by_link && <span class="soft">by the link</span>}
            </span>
            <Role
              label={`What ${name} may do`}
              access={access}
              onPick={(access) => share({ with: "user", name, access })}
            />
            <IconButton
              name="close"
              label={`Remove ${name}`}
              onClick={() => share({ with: "user", name, access: null })}
            />
          </li>
        ))}
        {sharing && (
          <li class="row">
            <span class="grow">Any user who has the link</span>
            <Role
              label="What the link gives"
              access={link}
              off="No link"
              onPick={(access) => share({ with: "link", access })}
            />
            <span class="no-button" />
          </li>
        )}
      </ul>
      {linkPath && <Address path={linkPath} label="Copy the link" />}
      {link && (
        <p class="soft">
          {linkPath ? "Copy it now: it is shown only once." : "To get a new link, turn this one off and on."}{" "}
          Turning it off also removes those who came by it.
        </p>
      )}
      {removed.length > 0 && (
        <p class="soft">
          You removed {removed.join(", ")}. The link does not let them in, but you can add them by name.
        </p>
      )}
      <p class="soft">
        Sharing does not include your agent. It takes requests only from you, and from users whom you name
        with <code>start --allow</code>.
      </p>
    </Dialog>
  );
}
