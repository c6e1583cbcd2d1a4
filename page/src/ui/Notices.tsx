/** Short messages that go away by themselves. */

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { IconButton } from "./Icon";

const notice = signal("");
let fading: number | undefined;

export function notify(text: string): void {
  notice.value = text;
  clearTimeout(fading);
  fading = window.setTimeout(() => notify(""), 2_000 + text.length * 60);
}

export async function copy(text: string, done = "Copied"): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify(done);
  } catch {
    notify("The browser did not allow copying. Select the text and copy it instead.");
  }
}

export function Notices(): VNode {
  return (
    <div class="notices" role="status">
      {notice.value && <p class="notice">{notice.value}</p>}
    </div>
  );
}

/** A shell command, ready to copy. */
export function CommandLine({ command }: { command: string }): VNode {
  return (
    <div class="command-line">
      <code>{command.split(/(--\S+)/).map((part, index) => (index % 2 ? <span>{part}</span> : part))}</code>
      <IconButton name="copy" label="Copy the command" onClick={() => copy(command)} />
    </div>
  );
}
