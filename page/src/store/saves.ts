/** Folds the person's saves of the file into cards, since an editor may save every second. */

import type { CommentRecord, RunRecord, Time } from "../wire";
import type { Card } from "./orders";
import type { RecordStore } from "./records";

/** A save after a longer break than this starts a new card. */
const BREAK_MS = 120_000;

/** Oldest first, and never empty. */
export type Saves = { key: string; at: Time; saves: RunRecord[] };

type Unfolded = Card | CommentRecord;

function saveOf(card: Unfolded, records: RecordStore): RunRecord | undefined {
  const turn = "turns" in card ? card.turns[0] : undefined;
  if (!turn || turn.request || turn.suggestions.length + turn.rejections.length > 0) return undefined;
  return turn.runs.find((run) => run.in_file && records.isPerson(run.actor));
}

/** `cards` are oldest first. Saves are not folded across a version, which an undo or an approval makes. */
export function foldSaves(cards: Unfolded[], records: RecordStore): (Unfolded | Saves)[] {
  const folded: (Unfolded | Saves)[] = [];
  const versionTimes = [...records.versions.value.values()].map(({ at }) => at).sort((a, b) => b - a);
  for (const card of cards) {
    const save = saveOf(card, records);
    if (!save) {
      folded.push(card);
      continue;
    }
    let followsVersion = false;
    while ((versionTimes.at(-1) ?? Infinity) <= save.at) followsVersion = versionTimes.pop() !== undefined;
    const last = folded.at(-1);
    const saves = last && "saves" in last && !followsVersion ? last.saves : [];
    if (save.at - (saves.at(-1)?.at ?? -Infinity) < BREAK_MS) saves.push(save);
    else folded.push({ key: `saves-${save.number}`, at: save.at, saves: [save] });
  }
  return folded;
}
