/** Where an owner says who has the plan. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { request } from "../../store/account";
import { closeDialog } from "../../store/layout";
import { Dialog } from "../../ui/Dialog";
import { IconButton } from "../../ui/Icon";
import { copy } from "../../ui/Notices";
import type { Access, Share, Sharing } from "../../wire";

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
  return (
    <select
      aria-label={label}
      value={access ?? ""}
      onChange={({ currentTarget }) =>
        onPick(ROLES.find(([role]) => role === currentTarget.value)?.[0] ?? null)
      }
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
  const sharing = useSignal<Sharing | null>(null);
  const problem = useSignal("");
  async function share(change?: Share): Promise<boolean> {
    const answer = await request<Sharing>(
      change ? "POST" : "GET",
      `plans/${plan.address.artifact}/sharing`,
      change,
    );
    problem.value = "value" in answer ? "" : answer.message;
    if (!("value" in answer)) return false;
    // The server tells a link only once, so it is kept for as long as the dialog is open.
    const known = answer.value.link && (answer.value.new_link ?? sharing.value?.new_link);
    sharing.value = { ...answer.value, new_link: known ?? null };
    return true;
  }
  useEffect(() => void share(), []);
  const { members = [], link = null, new_link: linkPath } = sharing.value ?? {};
  return (
    <Dialog title="Share this plan" class="sharing" onClose={closeDialog}>
      <Invite share={share} />
      {problem.value && (
        <p class="caution" role="alert">
          {problem.value}
        </p>
      )}
      <ul aria-label="Who has this plan">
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
        {sharing.value && (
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
      <p class="soft">
        Sharing does not include your agent. It takes requests only from you, and from users whom you name
        with <code>start --allow</code>.
      </p>
    </Dialog>
  );
}
