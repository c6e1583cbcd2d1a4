import type { VNode } from "preact";
import { PANEL_WIDTH, panelWidth } from "../preferences";

const KEY_STEP = 24;

/** The panel's edge, which a pointer or the arrow keys move. */
export function Divider(): VNode {
  const { least, usual, most } = PANEL_WIDTH;
  // The style sheet has the same limit, for a window that is made smaller later.
  const widest = Math.max(least, Math.min(most, Math.floor(innerWidth / 2)));
  const width = Math.min(panelWidth.value, widest);
  function resize(to: number): void {
    panelWidth.value = Math.round(Math.max(least, Math.min(widest, to)));
  }
  function onKeyDown(event: KeyboardEvent): void {
    const moves = { ArrowLeft: width + KEY_STEP, ArrowRight: width - KEY_STEP, Home: least, End: widest };
    const to = { ...moves, Enter: usual }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    resize(to);
  }
  return (
    <hr
      class="divider"
      tabIndex={0}
      title="Drag to resize the panel"
      aria-label="Width of the panel"
      aria-orientation="vertical"
      aria-valuemin={least}
      aria-valuemax={widest}
      aria-valuenow={width}
      onKeyDown={onKeyDown}
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(innerWidth - clientX);
      }}
      onDblClick={() => resize(usual)}
    />
  );
}
