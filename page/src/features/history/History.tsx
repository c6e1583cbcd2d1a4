/** The plan's versions, and the ways into what changed. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { loadEarlier } from "../../plan/earlier";
import type { Plan } from "../../plan/plan";
import { restore } from "../../plan/requests";
import { closeDialog, layout } from "../../store/layout";
import { clockTime } from "../../time";
import { Confirm } from "../../ui/Dialog";
import { Icon } from "../../ui/Icon";
import type { VersionCause, VersionRecord } from "../../wire";
import { AsBuilt } from "../approved/parts";
import { compare, latestChanges, sinceLastLook } from "./comparison";

const PAGE = 30;
const FURTHER_PAGE = 100;

export const CAUSES: Record<VersionCause, string> = {
  start: "First draft",
  capture: "Revised",
  run: "Edited",
  submit: "Reviewed",
  approval: "Approved",
  restore: "Restored",
  replaced: "Before an undo or restore",
};

export const newestFirst = ({ records }: Plan): VersionRecord[] =>
  [...records.versions.value.values()].sort((a, b) => b.number - a.number);

export function RestoreButton({
  plan,
  version,
  look,
}: {
  plan: Plan;
  version: string;
  look: string;
}): VNode | null {
  if (plan.records.approved.value) return null;
  const ask = (): void => {
    layout.dialog.value = { name: "restore", version };
  };
  return (
    <button type="button" class={`for-editors ${look}`} aria-label={`Restore ${version}`} onClick={ask}>
      Restore
    </button>
  );
}

export function RestoreDialog({ plan, version }: { plan: Plan; version: string }): VNode {
  const confirm = (): void => {
    restore(plan, version);
    layout.comparison.value = null;
  };
  return (
    <Confirm
      title={`Restore ${version}?`}
      keep="Cancel"
      action="Restore"
      onConfirm={confirm}
      onClose={closeDialog}
    >
      <p class="soft">
        Its text comes back as a new change, which you can undo. The present text is kept as a version too.
        Suggestions in the way are closed as outdated.
      </p>
    </Confirm>
  );
}

function VersionRow({ plan, version }: { plan: Plan; version: VersionRecord }): VNode {
  const { number, cause, by, at, hash } = version;
  const name = `v${number}`;
  const approved = plan.records.plan.value?.approval?.version ?? number;
  const shown = layout.comparison.value?.to === name;
  const show = (from: string) => (): void => compare({ from, to: name });
  return (
    <li class={shown ? "version here" : "version"}>
      <div class="row">
        <b title={hash.slice(0, 12)}>{name}</b>
        <span class="grow clip">
          {number > approved && cause === "approval" ? "Amended" : CAUSES[cause]}{" "}
          {by && cause !== "replaced" && <span class="soft">by {plan.who(by).name}</span>}
        </span>
        <time class="soft age" dateTime={new Date(at).toISOString()}>
          {clockTime(at)}
        </time>
      </div>
      <div class="row actions">
        {number > 1 && (
          <button
            type="button"
            class="flat small"
            aria-label={`Changes in ${name}`}
            onClick={show(`v${number - 1}`)}
          >
            Changes
          </button>
        )}
        <button type="button" class="flat small" aria-label={`View ${name}`} onClick={show(name)}>
          View
        </button>
        <RestoreButton plan={plan} version={name} look="flat small" />
      </div>
    </li>
  );
}

export function History({ plan }: { plan: Plan }): VNode {
  const most = useSignal(PAGE);
  const versions = newestFirst(plan);
  const approval = plan.records.plan.value?.approval;
  const unloaded = plan.records.earlier.value.versions;
  return (
    <div class="cards">
      <div class="row wraps">
        <button type="button" onClick={() => compare(sinceLastLook(plan))}>
          {plan.lastLook.behind.value && <span class="news" />}Since I last looked
        </button>
        <button type="button" onClick={() => compare(latestChanges(plan))}>
          Compare versions
        </button>
      </div>
      {approval && <AsBuilt plan={plan} approval={approval} />}
      <ol class="versions" aria-label="Versions">
        {versions.slice(0, most.value).map((version) => (
          <VersionRow key={version.number} plan={plan} version={version} />
        ))}
      </ol>
      {versions.length + unloaded > most.value && (
        <button
          type="button"
          class="flat"
          onClick={() => {
            most.value += FURTHER_PAGE;
            if (unloaded > 0 && versions.length < most.value) loadEarlier(plan);
          }}
        >
          Show earlier
        </button>
      )}
      {versions.length === 1 && (
        <p class="welcome">
          A version is kept each time the agent revises the plan or finishes a run, and each time you send a
          review or approve.
        </p>
      )}
    </div>
  );
}

/** In the header. It stands out while there are changes that the person has not seen. */
export function ChangesButton({ plan }: { plan: Plan }): VNode | null {
  if (plan.lastLook.behind.value) {
    const label = "Changes since I last looked";
    return (
      <button
        type="button"
        class="flat unread"
        aria-label={label}
        onClick={() => compare(sinceLastLook(plan))}
      >
        <span class="news" />
        <span class="wide">{label}</span>
        <span class="narrow">
          <Icon name="history" />
        </span>
      </button>
    );
  }
  if (plan.records.latestVersion.value < 2) return null;
  const latest = latestChanges(plan);
  return (
    <button type="button" class="flat wide" onClick={() => compare(latest)}>
      Changes since {latest.from}
    </button>
  );
}
