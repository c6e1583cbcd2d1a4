import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./Icon";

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
            <IconButton name="close" label="Close" onClick={onClose} />
          </div>
        )}
        {children}
      </div>
    </dialog>
  );
}

type ConfirmProps = DialogProps & { keep: string; action: string; danger?: boolean; onConfirm(): unknown };

export function Confirm({ keep, action, danger, onConfirm, children, ...dialog }: ConfirmProps): VNode {
  const confirm = (): void => {
    dialog.onClose();
    onConfirm();
  };
  return (
    <Dialog {...dialog}>
      {children}
      <div class="row end">
        <button type="button" onClick={dialog.onClose}>
          {keep}
        </button>
        <button type="button" class={danger ? "danger" : "main"} onClick={confirm}>
          {action}
        </button>
      </div>
    </Dialog>
  );
}
