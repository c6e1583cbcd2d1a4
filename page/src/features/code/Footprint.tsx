/** The files that the plan names, new and existing, by section. */

import type { VNode } from "preact";
import { type Heading, sectionAt } from "../../editor/headings";
import { showHeading } from "../../plan/navigation";
import { may } from "../../store/permissions";
import { NEEDS, type Reference } from "../../wire";
import { Action } from "./Action";
import { type Code, targetOf } from "./code";
import { agentName, askToFixAll, confirm, mayAskForFix, showReference } from "./fixes";
import { type Look, lookOf, type Placed } from "./references";

/** A wrong reference has a row of its own, even if its file is also named rightly. */
const labelOf = ({ is_wrong, path, text }: Reference): string => (is_wrong ? text : (path ?? text));

const isListed = ({ reference }: Placed): boolean =>
  reference.is_wrong || (lookOf(reference) !== null && reference.kind !== "name");

function bySection(listed: Placed[], headings: Heading[]): Map<Heading | undefined, Map<string, Placed>> {
  const sections = new Map<Heading | undefined, Map<string, Placed>>();
  for (const placed of listed) {
    const heading = sectionAt(headings, placed.from);
    const rows = sections.get(heading) ?? new Map<string, Placed>();
    if (!rows.has(labelOf(placed.reference))) rows.set(labelOf(placed.reference), placed);
    sections.set(heading, rows);
  }
  return sections;
}

function Row({ code, placed: { reference, from } }: { code: Code; placed: Placed }): VNode {
  const target = targetOf(reference);
  const look = lookOf(reference);
  const note = look === "wrong" ? "to fix" : look === "new" ? "new" : target ? "" : "several";
  return (
    <li>
      <button
        type="button"
        class={`flat row footprint-${look}`}
        onClick={() => (target ? code.open(target) : showReference(code, from))}
      >
        <span class="grow path">{labelOf(reference)}</span> {note && <span>{note}</span>}
      </button>
    </li>
  );
}

function Confirmed({ code: { plan } }: { code: Code }): VNode | null {
  const texts = plan.records.plan.value?.confirmed ?? [];
  if (texts.length === 0) return null;
  return (
    <section>
      <h3>Called right</h3>
      <ul>
        {texts.map((text) => (
          <li key={text} class="row confirmed">
            <span class="grow path">{text}</span>
            {may(plan, NEEDS.edit) && <Action run={() => confirm(plan, text, false)}>Check again</Action>}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Footprint({ code }: { code: Code }): VNode {
  const { plan } = code;
  const listed = code.placed.value.filter(isListed);
  const count = (look: Look): number =>
    new Set(listed.flatMap(({ reference }) => (lookOf(reference) === look ? labelOf(reference) : []))).size;
  const wrong = code.wrong.value.length;
  const summary = `${count("link")} existing, ${count("new")} new${wrong > 0 ? `, ${wrong} to fix` : ""}`;
  return (
    <>
      <div class="row wraps code-bar">
        <h2 class="grow">{listed.length > 0 ? summary : "The plan names no files"}</h2>
        <Action run={() => code.open({ path: "." })}>All files</Action>
      </div>
      <div class="code-list">
        {wrong > 0 && mayAskForFix(plan) && (
          <Action look="" run={() => askToFixAll(code)}>
            Ask {agentName(plan)} to fix {wrong === 1 ? "it" : "them"}
          </Action>
        )}
        {[...bySection(listed, plan.headings.value)].map(([heading, rows], index) => (
          <section key={index}>
            {heading && (
              <h3>
                <button type="button" class="flat clip" dir="auto" onClick={() => showHeading(plan, heading)}>
                  {heading.text || "Untitled"}
                </button>
              </h3>
            )}
            <ul>
              {[...rows].map(([label, placed]) => (
                <Row key={label} code={code} placed={placed} />
              ))}
            </ul>
          </section>
        ))}
        <Confirmed code={code} />
      </div>
    </>
  );
}
