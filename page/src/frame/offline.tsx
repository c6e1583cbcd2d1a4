/** The page that a reload gives while the channel is down, and what a working page does to prepare it. */

import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { computed } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { PlanAddress } from "../address";
import { anchors } from "../editor/anchors";
import { styleNonce } from "../editor/setup";
import { cleanText } from "../editor/suggestion/markup";
import type { Plan } from "../plan/plan";
import { markdownView } from "../preview/setup";
import { onTeamServer } from "../store/account";
import { cachePage } from "../sync/page-cache";
import { storedPieces } from "../sync/recovery";
import { lookForStranded, markUnsent, ownPort } from "../sync/stranded";
import { leaveCopy, takeCopy } from "../sync/tab-copy";
import { Action, Banner } from "../ui/Banner";
import { copy } from "../ui/Notices";
import { HowToRestart, IfMoved, NoChannel } from "../ui/Screen";

const RETRY_MS = 1_500;

/** Gives the way to stop. */
export function prepareForOffline({ address, connection, view, backup, unsavedText }: Plan): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  const leave = (): void => {
    if (connection.status.value !== "denied") leaveCopy(address, cleanText(view.state));
  };
  addEventListener("pagehide", leave, { signal });
  addEventListener("pageshow", () => takeCopy(null), { signal });
  addEventListener("focus", lookForStranded, { signal });
  lookForStranded();
  const stranded = computed(() => {
    const waiting = backup.saving.value || unsavedText.recovering.value.length > 0;
    return waiting && connection.status.value === "offline" && !onTeamServer.value;
  });
  const unsubscribe = stranded.subscribe((is) => markUnsent(address.artifact, ownPort(), is));
  cachePage().catch(() => {});
  return () => {
    stop.abort();
    unsubscribe();
  };
}

function Text({ text }: { text: string }): VNode {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const extensions = [
      styleNonce(),
      EditorState.readOnly.of(true),
      EditorState.changeFilter.of(() => false),
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ "aria-label": "Plan", tabindex: "0" }),
      EditorView.editorAttributes.of({ class: "plan-editor" }),
      anchors,
      markdownView({ source: false }),
    ];
    const view = new EditorView({ doc: text, extensions, parent: host.current ?? undefined });
    return () => view.destroy();
  }, [text]);
  return <div ref={host} class="editor-host" />;
}

/** It never joins the channel: its code may be of an older build, so it loads the channel's page instead. */
async function reloadWhenBack(): Promise<void> {
  const html = await fetch("/").then(
    (answer) => answer.text(),
    () => "",
  );
  if (html.includes('name="style-nonce"')) location.reload();
  else setTimeout(reloadWhenBack, RETRY_MS);
}

export function offlinePage(address: PlanAddress, text: string | null): VNode {
  setTimeout(reloadWhenBack, RETRY_MS);
  if (text !== null) addEventListener("pagehide", () => leaveCopy(address, text));
  const unsent = storedPieces(address.artifact)
    .map((piece) => piece.text)
    .join("\n");
  return (
    <main class="offline-page">
      {text !== null && (
        <Banner tone="plain" actions={<Action run={() => copy(text)}>Copy the plan</Action>}>
          <b>You are offline.</b> This is the plan as this tab last had it. You can write again when the
          channel is back. <HowToRestart />
        </Banner>
      )}
      {unsent && (
        <Banner tone="bad" actions={<Action run={() => copy(unsent)}>Copy</Action>}>
          <b>These words are not saved yet.</b> They are kept in this browser, and sent when the channel is
          back. <IfMoved />
          <pre dir="auto">{unsent}</pre>
        </Banner>
      )}
      {text === null ? <NoChannel /> : <Text text={text} />}
    </main>
  );
}
