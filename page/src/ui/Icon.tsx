import type { VNode } from "preact";

const STROKES = {
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3.5 8.5l3 3 6-7",
  circle: "M8 3.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9",
  copy: "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
  download: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.5 10.5l3 3",
  edit: "M3 13l.5-3 7.5-7.5L13.5 5 6 12.5zM9.5 4L12 6.5",
  comment: "M2.5 3h11v8H7.5l-3 2.5V11h-2z",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 015 0v2",
  history: "M2.5 8a5.5 5.5 0 101.7-4L2.5 5.5m0-3v3h3M8 5v3l2 1.5",
  file: "M4 2.5h5l3 3v8H4zM9 2.5v3h3",
  branch:
    "M5 2.5v8m0 0a1.5 1.5 0 100 3 1.5 1.5 0 000-3M11.5 6a1.5 1.5 0 100-3 1.5 1.5 0 000 3c0 3-6.5 1.5-6.5 4.5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7.5a3.5 3.5 0 010 7H6",
  share: "M8 10V2.5M5.5 5L8 2.5 10.5 5M5 7.5H3.5v6h9v-6H11",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
};

type IconName = keyof typeof STROKES;

/** Decoration only: whatever holds it carries the label. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="glyph" viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}

type IconButtonProps = { name: IconName; label: string; wide?: boolean; onClick(): unknown };

/** `wide` leaves it out on a narrow screen. */
export function IconButton({ name, label, wide, onClick }: IconButtonProps): VNode {
  return (
    <button
      type="button"
      class={`flat icon${wide ? " wide" : ""}`}
      title={label}
      aria-label={label}
      onClick={onClick}
    >
      <Icon name={name} />
    </button>
  );
}
