/** Every plan on this channel, those that wait for the person first. */

import "./list.css";
import { useSignal, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { lookUpAccount, signedIn } from "../../store/account";
import { waitingFor } from "../../store/permissions";
import { Age } from "../../ui/Age";
import { Confirm } from "../../ui/Dialog";
import { Icon, IconButton } from "../../ui/Icon";
import { CommandLine } from "../../ui/Notices";
import { HowToRestart, Loading, NoChannel, Screen } from "../../ui/Screen";
import { matchesAll, tabTitle } from "../../ui/words";
import type { ListedPlan } from "../../wire";
import { AccessDenied, AccountBar } from "../team/SignIn";
import { deletePlan, followPlans, plans, status } from "./listing";

const GROUPS = ["Waiting for you", "Drafts", "Approved", "Done"] as const;

function groupOf({ for_person, state, done, access }: ListedPlan): (typeof GROUPS)[number] {
  if (waitingFor(access, for_person) > 0) return "Waiting for you";
  if (done) return "Done";
  return state === "approved" ? "Approved" : "Drafts";
}

function origin({ repository, branch, path, file, access, owner }: ListedPlan): string {
  const lastPart = (whole: string | null): string | undefined => whole?.split(/[/\\]/).findLast(Boolean);
  const from = access !== "owner" && owner && `From ${owner}`;
  return [from, lastPart(repository), branch, !file && lastPart(path)].filter(Boolean).join(" · ");
}

function Row({ plan, onDelete }: { plan: ListedPlan; onDelete(): void }): VNode {
  return (
    <li class="row">
      <a class="grow" href={plan.page} title={plan.path ?? undefined}>
        <b class="clip" dir="auto">
          {plan.title}
        </b>
        <span class="row soft origin">
          {plan.file && <Icon name="file" />}
          {plan.file && <span class="clip file">{plan.file.name}</span>}
          <span class="clip">{origin(plan)}</span>
        </span>
      </a>
      {plan.access !== "owner" && <span class="pill">{plan.access}</span>}
      {plan.for_agent > 0 && <span class="pill for-agent">{plan.for_agent} with the agent</span>}
      {groupOf(plan) === "Waiting for you" && <span class="pill busy">{plan.for_person} for you</span>}
      {plan.state === "approved" && (
        <span class="pill approved">
          {plan.done ? "done" : "approved"}
          {plan.tasks && ` · ${plan.tasks.done} of ${plan.tasks.total}`}
        </span>
      )}
      <Age at={plan.updated_at} />
      {plan.access === "owner" ? (
        <IconButton name="trash" label={`Delete ${plan.title}`} onClick={onDelete} />
      ) : (
        <span class="no-button" />
      )}
    </li>
  );
}

function ConfirmDeletion({ plan, onClose }: { plan: ListedPlan; onClose(): void }): VNode {
  return (
    <Confirm
      keep="Keep it"
      action="Delete"
      danger
      onConfirm={() => deletePlan(plan)}
      title="Delete this plan?"
      onClose={onClose}
    >
      <p class="words">
        <b>{plan.title}</b> and its history go for good. {plan.file?.name ?? "The file it was started from"}{" "}
        stays as it is.
      </p>
    </Confirm>
  );
}

function Listing({ all }: { all: ListedPlan[] }): VNode {
  const query = useSignal("");
  const doomed = useSignal<ListedPlan | null>(null);
  const doom = (plan: ListedPlan | null) => (): void => {
    doomed.value = plan;
  };
  const found = all
    .filter((plan) =>
      matchesAll([plan.title, plan.repository, plan.branch, plan.path, plan.artifact].join(" "), query.value),
    )
    .sort((a, b) => b.updated_at - a.updated_at);
  return (
    <main class="plan-list">
      <AccountBar />
      <div class="row">
        <h1 class="grow">Plans</h1>
        <input
          type="search"
          aria-label="Search the plans"
          placeholder="Search titles, files and branches"
          value={query.value}
          onInput={({ currentTarget }) => {
            query.value = currentTarget.value;
          }}
        />
      </div>
      {status.value === "offline" && (
        <p class="caution" role="status">
          The channel is not answering, so this list may be out of date. <HowToRestart />
        </p>
      )}
      {GROUPS.map((group) => {
        const members = found.filter((plan) => groupOf(plan) === group);
        return (
          members.length > 0 && (
            <section key={group} aria-label={group}>
              <h2>{group}</h2>
              <ul>
                {members.map((plan) => (
                  <Row key={plan.artifact} plan={plan} onDelete={doom(plan)} />
                ))}
              </ul>
            </section>
          )
        );
      })}
      {found.length === 0 && <p class="soft">No plan matches. Try fewer words.</p>}
      {doomed.value && <ConfirmDeletion plan={doomed.value} onClose={doom(null)} />}
    </main>
  );
}

export function ListPage(): VNode {
  useEffect(() => void Promise.all([followPlans(), lookUpAccount()]), []);
  useSignalEffect(() => {
    const waiting = plans.value?.filter((plan) => groupOf(plan) === "Waiting for you");
    document.title = tabTitle("Plans", waiting?.length ?? 0);
  });
  if (status.value === "denied") {
    return (
      <AccessDenied>
        <Screen title="Sign in to see your plans">
          <p>A plan's link opens only that plan. To sign this browser in to all of them, run:</p>
          <CommandLine command="planseat open" />
        </Screen>
      </AccessDenied>
    );
  }
  if (!plans.value)
    return status.value === "offline" ? <NoChannel /> : <Loading what="Finding your plans…" />;
  if (plans.value.length > 0) return <Listing all={plans.value} />;
  return (
    <Screen title="No plans yet">
      <p>Ask your agent to write a plan and open it here, or start one yourself from any markdown file:</p>
      <CommandLine command={`planseat plan.md${signedIn.value ? ` --server ${location.origin}` : ""}`} />
      <AccountBar />
    </Screen>
  );
}
