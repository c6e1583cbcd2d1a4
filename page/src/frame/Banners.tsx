/** What the person must know before reading on. */

import type { ComponentChildren, VNode } from "preact";
import { Amendments } from "../features/approved/parts";
import { FileTrouble } from "../features/file/FileBanners";
import { copyPlan } from "../plan/export";
import type { Plan } from "../plan/plan";
import { reopen } from "../plan/requests";
import { showWork } from "../store/layout";
import { may, mayAsk } from "../store/permissions";
import { storedPieces } from "../sync/recovery";
import { type Piece, placeIn } from "../sync/unsent";
import { clockTime } from "../time";
import { Action, AfterAWhile, Banner } from "../ui/Banner";
import { copy } from "../ui/Notices";
import { HowToRestart, IfMoved } from "../ui/Screen";
import { truncate, Words } from "../ui/words";
import { NEEDS } from "../wire";

/** Most breaks end sooner than this, and are not worth moving the text for. */
const BANNER_DELAY_MS = 2_500;

const joined = (pieces: Piece[]): string => pieces.map(({ text }) => text).join("\n");

/** Typed text goes back into the plan, and words for the agent into the box they can be sent from. */
function restorePieces(plan: Plan, pieces: Piece[]): void {
  const { view } = plan;
  for (const { text, place } of pieces) {
    if (place) {
      const from = placeIn(view.state.doc, place);
      const before = view.state.doc;
      view.dispatch({
        changes: { from, insert: text },
        selection: { anchor: from + text.length },
        scrollIntoView: true,
      });
      // The editor declined it and has said why. The rest stays on offer.
      if (view.state.doc === before) return;
    } else {
      plan.draft("composer").value = `${plan.draft("composer").value}\n${text}`.trim();
    }
    const { unsent } = plan.unsavedText;
    const left = unsent.value?.pieces.slice(1) ?? [];
    unsent.value = unsent.value && left.length > 0 ? { ...unsent.value, pieces: left } : null;
  }
}

function UnsentText({ plan }: { plan: Plan }): VNode | null {
  const { unsent } = plan.unsavedText;
  if (!unsent.value) return null;
  const { why, pieces } = unsent.value;
  const discard = (): void => {
    unsent.value = null;
  };
  const actions = (
    <>
      {pieces.length > 0 && <Action run={() => restorePieces(plan, pieces)}>Put it back</Action>}
      {pieces.length > 0 && <Action run={() => copy(joined(pieces))}>Copy</Action>}
      <Action run={discard}>Discard</Action>
    </>
  );
  return (
    <Banner tone="bad" actions={actions}>
      <b>{pieces.length > 0 ? "This text was not saved." : "Your last change was not saved."}</b> {why}
      {pieces.length > 0 && <pre dir="auto">{truncate(joined(pieces), 600)}</pre>}
    </Banner>
  );
}

function Rewound({ plan: { unsavedText } }: { plan: Plan }): VNode | null {
  const text = unsavedText.formerText.value;
  if (text === null) return null;
  const dismiss = (): void => {
    unsavedText.formerText.value = null;
  };
  const actions = (
    <>
      <Action run={() => copy(text)}>Copy the text you had</Action>
      <Action run={dismiss}>Dismiss</Action>
    </>
  );
  return (
    <Banner tone="bad" actions={actions}>
      <b>The plan went back to an earlier state,</b> perhaps from a backup.
    </Banner>
  );
}

function ConnectionProblem({ plan }: { plan: Plan }): VNode | null {
  const { connection, unsavedText } = plan;
  const recovering = unsavedText.recovering.value.flat();
  if (connection.status.value === "denied") {
    return (
      <Banner tone="bad" actions={<Action run={() => copyPlan(plan)}>Copy the plan</Action>}>
        <b>
          {plan.records.access.value
            ? "You were signed out, or this plan was deleted or is no longer shared with you."
            : "This plan was deleted, or the link no longer opens it."}
        </b>{" "}
        Nothing more can be saved. Copy the text if you still need it.
      </Banner>
    );
  }
  if (connection.storeError.value) {
    return (
      <Banner tone="bad">
        <b>The channel cannot store your edits.</b> They stay on this page and are sent again until it can.
        Check the free space on its disk. <span class="soft">{connection.storeError.value}</span>
      </Banner>
    );
  }
  if (connection.status.value === "offline") {
    const hasUnsent = plan.backup.saving.value || recovering.length > 0;
    const copyUnsent = (): unknown => {
      const words = joined(storedPieces(plan.address.artifact));
      return words ? copy(words) : copyPlan(plan);
    };
    const actions = (
      <>
        {hasUnsent && <Action run={copyUnsent}>Copy my words</Action>}
        <Action run={() => connection.socket.open()}>Try now</Action>
      </>
    );
    return (
      <AfterAWhile key="offline" milliseconds={BANNER_DELAY_MS}>
        <Banner tone="plain" actions={actions}>
          <b>You are offline.</b>{" "}
          {plan.frozen.value ? "The page catches up" : "Keep writing: your edits are sent"} when the channel
          is back. <HowToRestart /> {hasUnsent && <IfMoved />}
        </Banner>
      </AfterAWhile>
    );
  }
  if (recovering.length === 0) return null;
  return (
    <AfterAWhile key="recovering" milliseconds={BANNER_DELAY_MS}>
      <Banner tone="plain" actions={<Action run={() => copy(joined(recovering))}>Copy</Action>}>
        <b>Still sending what you wrote before this page loaded.</b>
        <pre dir="auto">{truncate(joined(recovering), 600)}</pre>
      </Banner>
    </AfterAWhile>
  );
}

function PlanStateBanners({ plan }: { plan: Plan }): VNode {
  const { approval, successor, file, tasks } = plan.records.plan.value ?? {};
  return (
    <>
      {successor?.startsWith("/p/") && (
        <Banner tone="plain" actions={<a href={successor}>Open the newer plan</a>}>
          {file
            ? "A newer plan was started from the same file."
            : `${plan.file.shortName.value} has a newer plan now. What you change here does not reach the file.`}
        </Banner>
      )}
      {approval && plan.records.approved.value && (
        <Banner
          tone="good"
          actions={
            <>
              {(tasks || mayAsk(plan)) && (
                <Action run={() => showWork("list")}>
                  {plan.records.board.value ? "See the tasks" : "Next: tasks"}
                </Action>
              )}
              {may(plan, NEEDS.edit) && <Action run={() => reopen(plan)}>Reopen</Action>}
            </>
          }
        >
          <b>{approval.done ? "Done. Approved" : "Approved"}</b> by {plan.who(approval.by).name},{" "}
          {clockTime(approval.at)}. {approval.note && <Words text={`“${approval.note}”`} />}
          {approval.report && (
            <p>
              <span class={`pill risk-${approval.report.risk}`}>{approval.report.risk} risk</span>{" "}
              <Words text={approval.report.summary} />
            </p>
          )}
        </Banner>
      )}
    </>
  );
}

export function Banners({ plan, children }: { plan: Plan; children: ComponentChildren }): VNode {
  return (
    <div class="banners">
      <PlanStateBanners plan={plan} />
      {plan.records.approved.value && plan.records.suggestions.value.size > 0 && <Amendments plan={plan} />}
      <div class="alerts">
        <ConnectionProblem plan={plan} />
        <FileTrouble plan={plan} />
        <Rewound plan={plan} />
        <UnsentText plan={plan} />
        {children}
      </div>
    </div>
  );
}
