import type { VNode } from "preact";
import { closeDialog } from "../../store/layout";
import { Dialog } from "../../ui/Dialog";
import { keyLabel } from "../../ui/keys";
import { COMMANDS } from "./commands";

/** Keys that mean something only at a certain moment, and so are no commands. */
const MOMENTARY = [
  { group: "Ghost text", title: "Take all of it", key: "Tab" },
  { group: "Ghost text", title: "Take a word", key: "Mod-ArrowRight" },
  { group: "Ghost text", title: "Next alternative", key: "Alt-]" },
  { group: "Ghost text", title: "Previous alternative", key: "Alt-[" },
  { group: "Ghost text", title: "Dismiss", key: "Escape" },
  { group: "Agent", title: "In a box: ask, or send it now", key: "Mod-Enter" },
  { group: "View", title: "On the panel’s edge: widen it", key: "ArrowLeft" },
  { group: "View", title: "On the panel’s edge: narrow it", key: "ArrowRight" },
  { group: "Plan", title: "Undo your own edit or decision", key: "Mod-z" },
  { group: "Plan", title: "Redo it", key: "Mod-Shift-z" },
  { group: "Plan", title: "Next match", key: "F3" },
  { group: "Plan", title: "Previous match", key: "Shift-F3" },
  { group: "Format", title: "Indent an item, or next cell", key: "Tab" },
  { group: "Format", title: "Outdent it, or previous cell", key: "Shift-Tab" },
  { group: "Format", title: "New line in an item or cell", key: "Shift-Enter" },
  { group: "Format", title: "Paste as plain text", key: "Mod-Shift-v" },
  { group: "Plan", title: "Leave the text", key: "Escape-then-Tab" },
];

const GROUPS = ["Agent", "Review", "History", "Ghost text", "Plan", "View", "Format"];

export function KeySheet(): VNode {
  const rows = [...COMMANDS, ...MOMENTARY].flatMap(({ key, ...row }) => (key ? { ...row, key } : []));
  return (
    <Dialog title="Keyboard shortcuts" class="key-sheet" onClose={closeDialog}>
      <div class="key-groups">
        {GROUPS.map((name) => (
          <section key={name}>
            <h3>{name}</h3>
            <dl>
              {rows
                .filter(({ group }) => group === name)
                .map(({ title, key }) => (
                  <div key={title} class="row">
                    <dt class="grow">{title}</dt>
                    <dd>
                      <kbd>{keyLabel(key)}</kbd>
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
