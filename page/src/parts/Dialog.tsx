import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";

type DialogProps = {
  title: string;
  class?: string;
  /** The title is for screen readers only. */
  bare?: boolean;
  onClose(): void;
  children: ComponentChildren;
};

/** Modal for as long as it is drawn. The browser traps the focus and gives it back. */
export function Dialog({ title, bare, onClose, children, ...rest }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={rest.class}
      aria-label={title}
      onCancel={onClose}
      onMouseDown={({ target }) => target === dialog.current && onClose()}
    >
      <div class="sheet">
        {!bare && (
          <div class="row">
            <h2 class="grow">{title}</h2>
            <button type="button" class="flat icon" aria-label="Close" onClick={onClose}>
              <Icon name="close" />
            </button>
          </div>
        )}
        {children}
      </div>
    </dialog>
  );
}
