/** The card beside a reference: its lines, its candidates, or what is wrong with it. */

import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { may, mayAsk } from "../../store/permissions";
import { Words } from "../../ui/words";
import { NEEDS } from "../../wire";
import { Action } from "./Action";
import type { Code, Peek, Target } from "./code";
import { EditorLink } from "./EditorLink";
import { Excerpt } from "./Excerpt";
import { agentName, askToFix, askToFixAll, confirm, mayAskForFix, takeFix } from "./fixes";
import { mayWriteOnCode } from "./LineBox";
import { holdPeek, hoverAway } from "./pointer";
import { type Placed, referenceAt } from "./references";

const GAP = 4;
const EDGE = 12;
const SHIFT = 36;

type CardProps = { code: Code; peek: Peek };

function Lines({ code, target, isFile }: { code: Code; target: Target; isFile: boolean }): VNode {
  const comment = (): void => code.open({ ...target, lines: target.lines ?? [1, 1] }, "comment");
  return (
    <>
      <div class="row card-head">
        <code class="clip">{target.path}</code>
        <span class="grow" />
        {isFile && mayWriteOnCode(code.plan) && <Action run={comment}>Comment</Action>}
        <Action run={() => code.open(target)}>Open</Action>
        {isFile && <EditorLink code={code} path={target.path} line={target.lines?.[0]} />}
      </div>
      <Excerpt code={code} target={target} />
    </>
  );
}

function Candidates({ code, peek: { reference } }: CardProps): VNode {
  const { candidates, lines } = reference;
  const [chosen, choose] = useState<string>();
  return (
    <>
      <p>
        <code>{reference.text}</code> could be any of these:
      </p>
      <div class="row wraps card-actions candidates">
        {candidates.map((path) => (
          <button
            key={path}
            type="button"
            class="pill clip"
            aria-pressed={path === chosen}
            onClick={() => choose(path)}
          >
            {path}
          </button>
        ))}
      </div>
      {chosen && <Lines code={code} target={{ path: chosen, lines: lines ?? undefined }} isFile />}
    </>
  );
}

function Wrong({ code, peek: { reference, at } }: CardProps): VNode {
  const { plan } = code;
  const { text, cause, fix, path, status } = reference;
  const count = at === null ? 0 : code.wrong.value.length;
  const inPlan = (): Placed | undefined => {
    const placed = at === null ? undefined : referenceAt(plan.view.state, at);
    return placed?.reference.text === text ? placed : undefined;
  };
  const closing = (act: (placed: Placed | undefined) => unknown) => (): void => {
    const placed = inPlan();
    code.closePeek();
    act(placed);
  };
  const fixable = at !== null && !plan.frozen.value;
  return (
    <>
      <p>
        <Words text={cause ?? `\`${text}\` does not match the code.`} />
        {fix && !fixable && <Words text={` Perhaps \`${fix}\`.`} />}
      </p>
      <div class="row wraps card-actions">
        {fix && fixable && (
          <Action look="clip" run={closing((placed) => placed && takeFix(plan, placed))}>
            Change to {fix}
          </Action>
        )}
        {(at === null ? mayAsk(plan) : mayAskForFix(plan)) && (
          <Action look="" run={closing((placed) => askToFix(plan, reference, placed))}>
            Ask {agentName(plan)} {at === null ? "about it" : "to fix it"}
          </Action>
        )}
        {count > 1 && mayAskForFix(plan) && (
          <Action look="" run={closing(() => askToFixAll(code))}>
            Ask to fix {count === 2 ? "both" : `all ${count}`}
          </Action>
        )}
        {path && status === "stale" && <Action run={() => code.open({ path })}>Open</Action>}
        {may(plan, NEEDS.edit) && <Action run={closing(() => confirm(plan, text, true))}>It is right</Action>}
      </div>
    </>
  );
}

function Content({ code, peek }: CardProps): VNode {
  const { text, is_wrong, kind, status } = peek.reference;
  const target = code.targetAt(peek);
  if (is_wrong) return <Wrong code={code} peek={peek} />;
  if (target) return <Lines code={code} target={target} isFile={kind === "file" || kind === "name"} />;
  if (status === "ambiguous") return <Candidates key={text} code={code} peek={peek} />;
  return (
    <p>
      <code>{text}</code>{" "}
      {status === "new" ? "is not in the code yet. The plan makes it." : "is in the code."}
    </p>
  );
}

/** Below the reference if there is room, and otherwise above. */
function position(card: HTMLElement, { left, top, bottom }: Peek["box"]): void {
  const below = bottom + GAP + card.scrollHeight <= innerHeight - EDGE || top < innerHeight / 2;
  card.style.left = `${Math.max(EDGE, Math.min(left - SHIFT, innerWidth - EDGE - card.offsetWidth))}px`;
  card.style.top = `${below ? bottom + GAP : Math.max(EDGE, top - GAP - card.offsetHeight)}px`;
  card.style.maxHeight = `${(below ? innerHeight - bottom : top) - GAP - EDGE}px`;
}

function Floating({ code, peek }: CardProps): VNode {
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = card.current;
    if (!element) return;
    position(element, peek.box);
    if (peek.opener) element.focus({ preventScroll: true });
    const resizing = new ResizeObserver(() => position(element, peek.box));
    resizing.observe(element);
    return () => resizing.disconnect();
  }, [peek.box]);
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    const closeFromOutside = ({ target }: Event): void => {
      if (!card.current?.contains(target as Node)) code.peek.value = null;
    };
    for (const type of ["pointerdown", "wheel", "focusin"])
      document.addEventListener(type, closeFromOutside, options);
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => {
    const closeByKey = ({ key }: KeyboardEvent): void => {
      if (key === "Escape") code.closePeek();
    };
    document.addEventListener("keydown", closeByKey);
    return () => document.removeEventListener("keydown", closeByKey);
  }, []);
  return (
    <div
      ref={card}
      class="reference-card"
      role="dialog"
      aria-label={peek.reference.text}
      tabIndex={-1}
      onMouseEnter={holdPeek}
      onMouseLeave={() => hoverAway(code)}
    >
      <Content code={code} peek={peek} />
    </div>
  );
}

export function Card({ code }: { code: Code }): VNode | null {
  const peek = code.seat.current.value && code.peek.value;
  return peek ? <Floating code={code} peek={peek} /> : null;
}
