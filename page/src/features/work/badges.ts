/** How much has changed for each section and task, beside it in the plan. */

import { type EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { headingsOf } from "../../editor/headings";
import { cleanText, placeOfClean } from "../../editor/suggestion/markup";
import { showWork } from "../../store/layout";
import { pluralize } from "../../ui/words";
import type { TaskProgress, Work, WorkFile } from "../../wire";
import { bySection, byTask, type Group } from "./groups";
import { linesOf, workStore } from "./work";

export const setBadges = StateEffect.define<DecorationSet>();

export const badges = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (value, { changes, effects }) =>
    effects.findLast((effect) => effect.is(setBadges))?.value ?? value.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

class Badge extends WidgetType {
  constructor(
    private readonly text: string,
    private readonly group: string,
  ) {
    super();
  }

  override eq(other: Badge): boolean {
    return other.text === this.text && other.group === this.group;
  }

  toDOM(): HTMLElement {
    const badge = Object.assign(document.createElement("button"), { type: "button", tabIndex: -1 });
    badge.className = "pill work-badge";
    badge.title = "Show these changes";
    // As an attribute, so that it is no part of the plan's text for whoever copies or searches that.
    badge.setAttribute("aria-label", this.text);
    badge.onclick = () => {
      const store = workStore.value;
      if (store) store.wantedGroup.value = this.group;
      showWork(this.group.startsWith("step") ? "task" : "section");
    };
    return badge;
  }
}

function counts(files: WorkFile[]): string {
  const { added, removed } = linesOf(files);
  return [added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(" ");
}

const badge = (text: string, { id }: Group, at: number): Range<Decoration> =>
  Decoration.widget({ widget: new Badge(text, id), side: 1 }).range(at);

/** The page's outline also has proposed headings, so a section is found by its title and not by its index. */
function ofSections(state: EditorState, work: Work): Range<Decoration>[] {
  const headings = headingsOf(state);
  return bySection(work).flatMap((group) => {
    const { section, title, files } = group;
    if (!section) return [];
    const earlier = work.sections.slice(1, section).filter((other) => other === title).length;
    const heading = headings.filter(({ text }) => text === title)[earlier];
    const text = [pluralize(files.length, "file"), counts(files)].filter(Boolean).join(" · ");
    return heading ? badge(text, group, state.doc.lineAt(heading.from).to) : [];
  });
}

function ofTasks(state: EditorState, work: Work, { rows }: TaskProgress): Range<Decoration>[] {
  let start = 0;
  const ends = cleanText(state)
    .split("\n")
    .map((line) => {
      start += line.length + 1;
      return start - 1;
    });
  return byTask(work, rows).flatMap((group) => {
    const { files, kind, tasks = [] } = group;
    const text = `${counts(files) || pluralize(files.length, "file")}${kind === "ongoing" ? " so far" : ""}`;
    return tasks.flatMap(({ line }) => {
      const end = ends[line - 1];
      return end === undefined || files.length === 0 ? [] : badge(text, group, placeOfClean(state, end));
    });
  });
}

export function badgesFor(
  state: EditorState,
  work: Work | null,
  progress?: TaskProgress | null,
): DecorationSet {
  if (!work) return Decoration.none;
  return Decoration.set(
    [...ofSections(state, work), ...(progress?.in_plan ? ofTasks(state, work, progress) : [])],
    true,
  );
}
