/** The card of one or more saves of the plan's file, made while no agent was at work. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { revertRuns } from "../../plan/requests";
import type { Saves } from "../../store/saves";
import { Age } from "../../ui/Age";
import { Avatar } from "../../ui/Avatar";
import { pluralize } from "../../ui/words";
import type { Reverted as Outcome, RunRecord } from "../../wire";
import { RemovedSections, Reverted, WordCounts } from "./RunItem";
import { oneLine, Wording } from "./SuggestionItem";

const MOST_EXCERPTS = 3;

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** Known only for the saves that this page saw arrive. */
function Excerpts({ plan, saves }: { plan: Plan; saves: RunRecord[] }): VNode {
  const places = saves.flatMap(({ number }) => plan.savedWords.value.get(number) ?? []);
  const shown = saves.length > 1 ? places.slice(-MOST_EXCERPTS) : places.slice(0, MOST_EXCERPTS);
  return (
    <>
      {shown.map((place, index) => (
        <p key={index} class="excerpt" dir="auto">
          <span class="soft">{place.before}</span>
          <Wording old={oneLine(place.old)} proposed={oneLine(place.new)} />
          <span class="soft">{place.after}</span>
        </p>
      ))}
      {places.length > shown.length && (
        <p class="soft">and {pluralize(places.length - shown.length, "other change")}</p>
      )}
    </>
  );
}

function outcomeOf(saves: RunRecord[]): Outcome | null {
  const each = saves.flatMap(({ reverted }) => reverted ?? []);
  if (each.length === 0) return null;
  return {
    changes: sum(each.map(({ changes }) => changes)),
    kept: [...new Set(each.flatMap(({ kept }) => kept))],
  };
}

export function SavesCard({ plan, card: { saves, at } }: { plan: Plan; card: Saves }): VNode {
  const [standing, undone] = [saves.filter((save) => !save.undone), saves.filter((save) => save.undone)];
  const who = plan.who(saves[0]?.actor ?? null);
  const button = (label: string, direction: "undo" | "redo", runs: RunRecord[]): VNode => (
    <button type="button" class="for-editors flat flush" onClick={() => revertRuns(plan, direction, runs)}>
      {label}
    </button>
  );
  const editable = !plan.records.approved.value;
  return (
    <article class="card saves done">
      <div class="row byline">
        <Avatar who={who} label={who.name} />
        <b class="grow clip">Changed in {plan.file.shortName}</b>
        {standing.length === 0 && <span class="pill">undone</span>}
        {standing.length > 0 && saves.length > 1 && (
          <span class="pill">{pluralize(standing.length, "save")}</span>
        )}
        <Age at={saves.at(-1)?.at ?? at} />
      </div>
      <Excerpts plan={plan} saves={standing.length > 0 ? standing : undone} />
      <RemovedSections headings={standing.flatMap(({ removed_sections }) => removed_sections)} />
      <Reverted reverted={outcomeOf(undone.length > 0 ? undone : standing)} undone={undone.length > 0} />
      <div class="row wraps">
        {editable &&
          standing.length > 0 &&
          button(standing.length > 1 ? "Undo all" : "Undo", "undo", standing)}
        {editable && standing.length > 1 && button("Undo the last", "undo", standing.slice(-1))}
        {editable && undone.length > 0 && button("Redo", "redo", undone)}
        <WordCounts
          words_added={sum(standing.map(({ words_added }) => words_added))}
          words_removed={sum(standing.map(({ words_removed }) => words_removed))}
        />
      </div>
    </article>
  );
}
