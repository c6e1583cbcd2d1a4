/** Opening a file in the person's own editor. */

import type { VNode } from "preact";
import { storedSignal } from "../../storage";
import type { Code } from "./code";

const VS_CODE = "vscode://file{path}:{line}";
const EDITORS: [name: string, link: string][] = [
  ["VS Code", VS_CODE],
  ["Cursor", "cursor://file{path}:{line}"],
  ["Windsurf", "windsurf://file{path}:{line}"],
  ["Zed", "zed://file{path}:{line}"],
  ["IntelliJ IDEA", "idea://open?file={path}&line={line}"],
];
/** These would run or replace the page instead. */
const BROWSER_SCHEMES = ["javascript:", "data:", "blob:", "about:"];

const template = storedSignal("editor-link", VS_CODE);

function editorUrl(root: string, path: string, line: number): string | null {
  const parts = `${root.replaceAll("\\", "/")}/${path}`.split("/").filter(Boolean);
  const absolute = parts.map((part) => `/${encodeURIComponent(part).replaceAll("%3A", ":")}`).join("");
  const url = template.value.replaceAll("{path}", absolute).replaceAll("{line}", String(line));
  return URL.canParse(url) && !BROWSER_SCHEMES.includes(new URL(url).protocol) ? url : null;
}

export function EditorLink({
  code,
  path,
  line = 1,
}: {
  code: Code;
  path: string;
  line?: number;
}): VNode | null {
  const root = code.seat.current.value?.code?.root;
  const url = root && editorUrl(root, path, line);
  return url ? (
    <a class="editor-link" href={url} target={url.startsWith("http") ? "_blank" : undefined} rel="noreferrer">
      In editor
    </a>
  ) : null;
}

export function EditorChoice(): VNode {
  const listed = EDITORS.some(([, link]) => link === template.value);
  const choose = ({ currentTarget }: { currentTarget: { value: string } }): void => {
    template.value = currentTarget.value;
  };
  return (
    <>
      <select aria-label="Your editor" value={listed ? template.value : ""} onChange={choose}>
        {EDITORS.map(([name, link]) => (
          <option key={name} value={link}>
            {name}
          </option>
        ))}
        <option value="">Another…</option>
      </select>
      {!listed && (
        <input
          class="editor-template"
          aria-label="Your editor's link"
          placeholder="myeditor://open?file={path}&line={line}"
          value={template.value}
          onInput={choose}
        />
      )}
    </>
  );
}
