/** The page of one plan. */

import { Prec } from "@codemirror/state";
import { keymap, runScopeHandlers } from "@codemirror/view";
import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PlanAddress } from "../address";
import { margin } from "../editor/margin";
import { keepReadingPosition } from "../editor/reading-position";
import { fileSaves } from "../editor/saves";
import { loadWhenOffered } from "../features/code/load";
import { commandKeymap } from "../features/commands/commands";
import { closeComparison } from "../features/history/comparison";
import { unlock } from "../features/review/locks";
import { popovers } from "../features/review/popovers";
import { ticks } from "../features/tasks/ticks";
import { Binding } from "../plan/binding";
import { Plan } from "../plan/plan";
import { undoKeys } from "../plan/undo-keys";
import { outlineShown, panelWidth, wideText } from "../preferences";
import { shareEmbeds } from "../preview/embeds";
import { signedIn } from "../store/account";
import { layout, openDialog } from "../store/layout";
import { may, mayAsk } from "../store/permissions";
import type { Connection } from "../sync/connection";
import { loadFont } from "../ui/font";
import { CommandLine, notify } from "../ui/Notices";
import { onDemand } from "../ui/on-demand";
import { Loading, NoChannel, Screen } from "../ui/Screen";
import { markdown } from "../ui/words";
import { NEEDS } from "../wire";
import { loadingWriting } from "../writing/load";
import { Banners } from "./Banners";

const ChangesView = onDemand(
  async () => (await import("../features/history/ChangesView")).ChangesView,
  ({ plan }) => {
    notify("The changes cannot be shown. Reload the page when the channel is back.");
    closeComparison(plan);
  },
);
const AccessDenied = onDemand(
  async () => (await import("../features/team/SignIn")).AccessDenied,
  () => notify("This link does not open a plan."),
);

function pageKey(plan: Plan, event: KeyboardEvent): void {
  if (event.defaultPrevented || layout.dialog.value) return;
  const typing = (event.target as Element).closest("input, textarea, [contenteditable=true]");
  if (event.key === "?" && !typing) openDialog("keys");
  else if (!runScopeHandlers(plan.view, event, "page")) return;
  event.preventDefault();
}

function Workspace({ plan }: { plan: Plan }): VNode {
  const host = useRef<HTMLDivElement>(null);
  // The text does not wait for what stands around it, which may be hundreds of cards.
  const [around, setAround] = useState<typeof import("./surroundings") | null>(null);
  useEffect(() => {
    loadFont("italic");
    Promise.all([import("./surroundings"), markdown.load()]).then(
      ([parts]) => setAround(parts),
      () => notify("Part of the page did not load. Reload it when the channel is back."),
    );
  }, []);
  useLayoutEffect(() => {
    host.current?.append(plan.view.dom);
    plan.view.requestMeasure();
    if (plan.view.state.doc.length === 0) plan.view.focus();
    // At once, and not at the next drawing, so that whatever closes a comparison can focus the text.
    return layout.comparison.subscribe((comparison) =>
      host.current?.toggleAttribute("inert", comparison !== null),
    );
  }, [plan]);
  useLayoutEffect(() => around?.answerPrinting(plan), [plan, around]);
  useLayoutEffect(() => around?.prepareForOffline(plan), [plan, around]);
  useLayoutEffect(
    () => panelWidth.subscribe((width) => document.body.style.setProperty("--panel", `${width}px`)),
    [],
  );
  useLayoutEffect(() => keepReadingPosition(plan.view), [plan]);
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => pageKey(plan, event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, [plan]);
  const comparing = useComputed(() => layout.comparison.value !== null).value;
  const synced = useComputed(() => plan.file.record.value !== null).value;
  const classes = [
    "workspace",
    synced && "synced",
    !may(plan, NEEDS.edit) && "no-editing",
    !may(plan, NEEDS.comment) && "no-commenting",
    !mayAsk(plan) && "unserved",
    layout.panelOpen.value && "panel-open",
    !outlineShown.value && "no-outline",
    wideText.value && "wide-text",
  ];
  return (
    <div class={classes.filter(Boolean).join(" ")}>
      <button type="button" class="skip" onClick={() => plan.view.focus()}>
        Skip to the plan
      </button>
      {around ? <around.Header plan={plan} /> : <header class="bar" />}
      {around ? <around.Outline plan={plan} /> : <div class="outline" />}
      <main>
        <Banners plan={plan}>{around && <around.Stranded plan={plan} />}</Banners>
        <div ref={host} class="editor-host" />
        {comparing && <ChangesView plan={plan} />}
      </main>
      {around ? <around.Panel plan={plan} /> : <div class="panel" />}
      {around ? <around.Footer plan={plan} /> : <footer class="bar" />}
      {around && <around.Dialogs plan={plan} />}
    </div>
  );
}

function PlanPage({ plan }: { plan: Plan }): VNode {
  const loaded = useComputed(() => plan.snapshot.value !== null).value;
  const status = plan.connection.status.value;
  const mayBeRestored = status === "denied" && Boolean(plan.records.access.value ?? signedIn.value);
  useEffect(() => {
    if (!mayBeRestored) return;
    import("../features/team/access-restored").then(
      ({ reloadOnceRestored }) => reloadOnceRestored(),
      () => {},
    );
  }, [mayBeRestored]);
  if (loaded) return <Workspace plan={plan} />;
  if (status === "denied") {
    return (
      <AccessDenied>
        <Screen title="This link does not open a plan">
          <p>
            The plan may have been deleted, or the link cut short: it must end in <code>#token=…</code>. Use
            the whole address that the agent gave you, or find the plan in your list:
          </p>
          <CommandLine command="planseat open" />
        </Screen>
      </AccessDenied>
    );
  }
  if (status === "offline") {
    return <NoChannel />;
  }
  return <Loading what="Opening the plan…" />;
}

export function openPlan(connection: Connection): VNode {
  const plan = new Plan(connection);
  new Binding(plan, [
    margin({ who: (actor) => plan.who(actor), unlock: (lines) => unlock(plan, lines) }),
    fileSaves((run, places) => plan.noteSave(run, places)),
    popovers(plan),
    undoKeys(plan),
    ticks(plan),
    loadingWriting,
    Prec.high(keymap.of(commandKeymap(plan))),
  ]).start();
  shareEmbeds(plan.view, plan.image);
  loadWhenOffered(plan);
  return <PlanPage plan={plan} />;
}

/** Loaded from here, since a second way to the editor's code would split the first load into more scripts. */
export async function openOffline(address: PlanAddress, text: string | null): Promise<VNode> {
  return (await import("./surroundings")).offlinePage(address, text);
}
