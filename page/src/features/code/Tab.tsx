/** The Code tab: the plan's footprint, or the file or folder that was opened last. */

import type { VNode } from "preact";
import { showPanel } from "../../store/layout";
import { Action } from "./Action";
import type { Code, Target } from "./code";
import { EditorLink } from "./EditorLink";
import { FileView } from "./FileView";
import { Footprint } from "./Footprint";
import { useAnswer } from "./seat";
import { useWidePanel } from "./wide";

function Opened({ code, target }: { code: Code; target: Target }): VNode {
  const result = useAnswer(code.seat, { what: "file", path: target.path, from: target.from });
  const leave = (trail: Target[]) => (): void => {
    code.trail.value = trail;
    showPanel("Code", "#tab-Code");
  };
  const earlier = code.trail.value.slice(0, -1);
  const back = (
    <>
      <Action run={leave([])}>Footprint</Action>
      {earlier.length > 0 && <Action run={leave(earlier)}>Back</Action>}
    </>
  );
  if (result?.what === "file")
    return (
      <FileView
        key={result.path}
        code={code}
        target={target}
        path={result.path}
        text={result.text}
        back={back}
      />
    );
  const folder = result?.what === "folder" ? result : null;
  return (
    <>
      <div class="row wraps code-bar">
        {back}
        <h2 class="grow clip">{folder?.path || target.path}</h2>
        {result?.what === "notice" && target.from === undefined && (
          <EditorLink code={code} path={target.path} line={target.lines?.[0]} />
        )}
      </div>
      <div class="code-list">
        <ul>
          {folder?.entries.map((path) => (
            <li key={path}>
              <button type="button" class="flat row footprint-link" onClick={() => code.open({ path })}>
                <span class="grow path">{path}</span>
              </button>
            </li>
          ))}
        </ul>
        <p class="soft" role="status">
          {result?.what === "notice"
            ? result.text
            : !folder
              ? "Loading…"
              : folder.more > 0 && `and ${folder.more} more`}
        </p>
      </div>
    </>
  );
}

export function Tab({ code }: { code: Code }): VNode {
  const target = code.trail.value.at(-1);
  useWidePanel(target !== undefined);
  return target ? <Opened code={code} target={target} /> : <Footprint code={code} />;
}
