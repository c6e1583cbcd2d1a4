/** Adds the work to the page of an approved plan, once a seat offers code. */

import { StateEffect } from "@codemirror/state";
import { computed, effect } from "@preact/signals";
import type { Code } from "../code/code";
import { badges, badgesFor, setBadges } from "./badges";
import { WorkStore, workStore } from "./work";
import "./work.css";

export function start(code: Code): void {
  if (workStore.peek()) return;
  const { view, snapshot, records } = code.plan;
  const store = new WorkStore(code);
  workStore.value = store;
  // The editor gets a new state whenever the channel sends the whole text.
  const text = computed(() => (store.work.value ? snapshot.value?.doc : null));
  effect(() => {
    const [work, progress] = [store.work.value, records.board.value?.progress];
    void text.value;
    // The editor may be in the middle of an update.
    queueMicrotask(() => {
      if (!view.state.field(badges, false)) view.dispatch({ effects: StateEffect.appendConfig.of(badges) });
      view.dispatch({ effects: setBadges.of(badgesFor(view.state, work, progress)) });
    });
  });
}
