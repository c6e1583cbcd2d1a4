/** What the person is looking at in the code of one plan. */

import type { Text } from "@codemirror/state";
import { computed, signal } from "@preact/signals";
import type { Plan } from "../../plan/plan";
import { showPanel } from "../../store/layout";
import { decoded } from "../../text/markdown/spelling";
import type { CodePlace, Reference } from "../../wire";
import { Places } from "./places";
import { anchorAt, references, referencesIn } from "./references";
import { CodeSeat } from "./seat";

export type Lines = CodePlace["lines"];

/** A file, folder or pattern for the Code tab. With `from`, the path is a link as written in that file. */
export type Target = { path: string; from?: string; lines?: Lines; heading?: string };

export type Peek = {
  reference: Reference;
  /** Where it is drawn on the screen. */
  box: { left: number; top: number; bottom: number };
  /** Its position in the plan; null in a message. */
  at: number | null;
  /** Set if the card takes the focus, which then goes back here. */
  opener?: { focus(): void };
};

/** Where the focus goes when a file has come: to its text, or to the box for a comment. */
export type Arrival = "read" | "comment";

export class Code {
  readonly seat: CodeSeat;
  readonly places: Places;
  /** What the Code tab has shown, for going back. With none it shows the footprint. */
  readonly trail = signal<Target[]>([]);
  readonly peek = signal<Peek | null>(null);
  private opening: { arrival: Arrival; doc: Text } | null = null;
  private readonly held = computed(() => this.plan.snapshot.value?.field(references, false));
  /** The plan's references at the last pause in typing. */
  readonly placed = computed(() => {
    const state = this.held.value && this.plan.snapshot.peek();
    return state ? referencesIn(state) : [];
  });
  readonly wrong = computed(() => this.placed.value.filter(({ reference }) => reference.is_wrong));

  constructor(readonly plan: Plan) {
    this.seat = new CodeSeat(plan);
    this.places = new Places(this.seat);
  }

  closePeek(): void {
    const opener = this.peek.value?.opener;
    this.peek.value = null;
    opener?.focus();
  }

  open(target: Target, arrival: Arrival = "read"): void {
    this.opening = { arrival, doc: this.plan.view.state.doc };
    this.peek.value = null;
    const last = this.trail.value.at(-1);
    const again = last?.path === target.path && last.from === target.from;
    this.trail.value = [...this.trail.value.slice(0, again ? -1 : undefined), target];
    showPanel("Code");
  }

  /** Null on coming back to the tab, and if the person has typed on in the plan meanwhile. */
  takeArrival(): Arrival | null {
    const { opening, plan } = this;
    this.opening = null;
    return opening && (opening.doc === plan.view.state.doc || !plan.view.hasFocus) ? opening.arrival : null;
  }

  /** Follows a relative link in the file `from`, or with an empty one in the plan. */
  follow(url: string, from: string): void {
    const [address = "", anchor = ""] = url.split("#");
    const [, first, last] = /^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/.exec(anchor) ?? [];
    const lines: Lines | undefined = first ? [Number(first), Number(last ?? first)] : undefined;
    this.open({ path: decoded(address), from, lines, heading: anchor });
  }

  /** A link in the plan may also name a heading of its file. */
  targetAt({ reference, at }: Pick<Peek, "reference" | "at">): Target | null {
    const target = targetOf(reference);
    return target && at !== null ? { ...target, heading: anchorAt(this.plan.view.state, at) } : target;
  }

  /** Opens a reference that leads to one place, and shows the card of any other. */
  choose(peek: Peek): void {
    const target = this.targetAt(peek);
    if (target) this.open(target);
    else this.peek.value = peek;
  }
}

export function targetOf({ status, is_wrong, kind, path, lines, text }: Reference): Target | null {
  if (status !== "found" || is_wrong) return null;
  if (path === null) return kind === "pattern" ? { path: text } : null;
  return { path, lines: lines ?? undefined };
}
