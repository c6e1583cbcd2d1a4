/** References in messages. The seat checks those that are on the page, many at a time. */

import { computed, type Signal, signal } from "@preact/signals";
import type { ComponentChild, VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { splitAfterCodePoints } from "../../text/offsets";
import { Prose } from "../../ui/words";
import type { Reference } from "../../wire";
import { type Code, type Peek, targetOf } from "./code";
import { fetchExcerpt } from "./Excerpt";
import { boxOf, hoverAway, hoverOver } from "./pointer";
import { lookOf } from "./references";

const MOST_TEXTS = 100;
const GATHER_MS = 30;
const MOST_FETCHED_AHEAD = 20;

type Checked = { references: Signal<Reference[]>; uses: number; version?: string };

class MessageChecks {
  private readonly texts = new Map<string, Checked>();
  private readonly version = computed(
    () => `${this.code.seat.version.value} ${this.code.plan.records.plan.value?.confirmed}`,
  );
  private timer: number | undefined;

  constructor(private readonly code: Code) {
    this.version.subscribe(() => this.schedule());
  }

  of(text: string): Checked {
    const checked = this.texts.get(text) ?? { references: signal([]), uses: 0 };
    this.texts.set(text, checked);
    return checked;
  }

  /** Keeps it current until the function that this gives is called. */
  watch(checked: Checked): () => void {
    checked.uses++;
    this.schedule();
    return () => void checked.uses--;
  }

  private schedule(): void {
    this.timer ??= window.setTimeout(() => this.check(), GATHER_MS);
  }

  private async check(): Promise<void> {
    const version = this.version.value;
    const due = [...this.texts]
      .filter(([, each]) => each.uses > 0 && each.version !== version)
      .slice(-MOST_TEXTS);
    const texts = due.map(([text]) => text);
    const result = due.length > 0 ? await this.code.seat.ask({ what: "texts", texts }) : null;
    const lists = result?.what === "texts" ? result.references : null;
    for (const [index, [, checked]] of due.entries()) {
      checked.version = version;
      if (lists || !this.code.seat.current.value) checked.references.value = lists?.[index] ?? [];
    }
    this.timer = undefined;
    if (due.length > 0) this.schedule();
    const newest = (lists ?? []).flat().flatMap((reference) => targetOf(reference) ?? []);
    for (const target of newest.slice(-MOST_FETCHED_AHEAD)) await fetchExcerpt(this.code, target);
  }
}

function Mention({ code, reference, words }: { code: Code; reference: Reference; words: string }): VNode {
  const peekOf = (element: Element, y: number): Peek => ({ reference, at: null, box: boxOf(element, y) });
  return (
    <button
      type="button"
      class={`reference reference-${lookOf(reference)}`}
      onMouseMove={({ currentTarget, clientY }) => hoverOver(code, () => peekOf(currentTarget, clientY))}
      onMouseLeave={() => hoverAway(code)}
      onClick={({ currentTarget, clientY }) =>
        code.choose({ ...peekOf(currentTarget, clientY), opener: currentTarget })
      }
    >
      {words}
    </button>
  );
}

/** A reference that is the address of a markdown link takes in all of it, and shows its label. */
function withLink(text: string, from: number, to: number): { from: number; to: number; label?: string } {
  const [opening, label] = (text[to] === ")" && /\[([^[\]`*\n]+)\]\($/.exec(text.slice(0, from))) || [];
  return opening ? { from: from - opening.length, to: to + 1, label } : { from, to };
}

export function checkedMessages(code: Code): (props: { text: string }) => VNode {
  const checks = new MessageChecks(code);
  return function CheckedMessage({ text }): VNode {
    const checked = useMemo(() => checks.of(text), [text]);
    useEffect(() => checks.watch(checked), [checked]);
    const units = (position: number): number => splitAfterCodePoints(text, position)[0].length;
    const drawn = checked.references.value
      .filter(lookOf)
      .map((reference) => ({
        reference,
        ...withLink(text, units(reference.range[0]), units(reference.range[1])),
      }))
      .sort((a, b) => a.from - b.from);

    function draw(part: string, start: number): ComponentChild[] {
      const pieces: ComponentChild[] = [];
      const end = start + part.length;
      let done = start;
      for (const { reference, ...span } of drawn) {
        const [from, to] = [Math.max(span.from, done), Math.min(span.to, end)];
        if (from >= to) continue;
        const isWhole = from === span.from && to === span.to;
        pieces.push(
          text.slice(done, from),
          <Mention
            code={code}
            reference={reference}
            words={(isWhole && span.label) || text.slice(from, to)}
          />,
        );
        done = to;
      }
      return [...pieces, text.slice(done, end)];
    }
    return <Prose text={text} draw={draw} />;
  };
}
