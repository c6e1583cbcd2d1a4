/** A box to write a few lines in. Enter sends, Shift+Enter breaks the line. */

import type { Signal } from "@preact/signals";
import type { ComponentChildren, TextareaHTMLAttributes, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clipboardOf, storeImages } from "./clipboard";

/** Safari ends the composition before the key that confirms it, and only `keyCode` tells. */
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229;

type PromptBoxProps = {
  label: string;
  placeholder: string;
  draft: Signal<string>;
  /** The main button's words. */
  action: string;
  onSend(text: string): void;
  /** A second way to send. Ctrl+Enter means "to the agent, now", so it takes this one only if it does that. */
  other?: { action: string; reachesAgent: boolean; onSend(text: string): void };
  onCancel?(): void;
  mayBeEmpty?: boolean;
  disabled?: boolean;
  takesFocus?: boolean;
  /** More attributes for the text area. */
  field?: TextareaHTMLAttributes<HTMLTextAreaElement>;
  /** Shown before the buttons. */
  children?: ComponentChildren;
};

export function PromptBox(props: PromptBoxProps): VNode {
  const { draft, other, onCancel, takesFocus } = props;
  const area = useRef<HTMLTextAreaElement>(null);
  const [uploads, setUploads] = useState(0);
  const ready = (): boolean =>
    !props.disabled && uploads === 0 && (props.mayBeEmpty === true || draft.value.trim() !== "");

  useLayoutEffect(() => {
    // A popover is put into the page just after it is drawn.
    if (takesFocus) queueMicrotask(() => area.current?.focus({ preventScroll: true }));
  }, [takesFocus]);
  useEffect(() => {
    if (!area.current || CSS.supports("field-sizing", "content")) return;
    area.current.style.height = "auto";
    area.current.style.height = `${area.current.scrollHeight}px`;
  }, [draft.value]);

  function send(to: (text: string) => void): void {
    if (!ready()) return;
    const text = draft.value.trim().replace(/[\0\p{Surrogate}]/gu, "\ufffd");
    draft.value = "";
    to(text);
  }

  async function addImages(event: Event, data: DataTransfer | null): Promise<void> {
    const images = data ? clipboardOf(data).images : [];
    if (images.length === 0) return;
    event.preventDefault();
    const before = draft.value.slice(0, area.current?.selectionEnd);
    setUploads((count) => count + 1);
    const markdown = await storeImages(images);
    setUploads((count) => count - 1);
    if (!markdown) return;
    const at = draft.value.startsWith(before) ? before.length : draft.value.length;
    const spaced = `${/\S/.test(draft.value.charAt(at - 1)) ? " " : ""}${markdown} `;
    // Through the box, if it is still there, so that the caret moves along.
    area.current?.setRangeText(spaced, at, at, area.current.selectionEnd === at ? "end" : "preserve");
    draft.value = draft.value.slice(0, at) + spaced + draft.value.slice(at);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    if (event.key === "Enter" && !event.shiftKey) {
      send(other?.reachesAgent && (event.ctrlKey || event.metaKey) ? other.onSend : props.onSend);
    } else if (event.key === "Escape" && onCancel) {
      onCancel();
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <div class="prompt">
      <textarea
        {...props.field}
        ref={area}
        rows={1}
        dir="auto"
        aria-label={props.label}
        placeholder={props.placeholder}
        value={draft.value}
        onInput={({ currentTarget }) => {
          draft.value = currentTarget.value;
        }}
        onKeyDown={onKeyDown}
        onPaste={(event) => addImages(event, event.clipboardData)}
        onDrop={(event) => addImages(event, event.dataTransfer)}
      />
      <div class="row">
        {props.children}
        <span class="grow soft">{uploads > 0 && "Uploading…"}</span>
        {other && (
          <button type="button" aria-disabled={!ready()} onClick={() => send(other.onSend)}>
            {other.action}
          </button>
        )}
        <button type="button" class="main" aria-disabled={!ready()} onClick={() => send(props.onSend)}>
          {props.action}
        </button>
      </div>
    </div>
  );
}
