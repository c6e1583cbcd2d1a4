/** A diagram over the whole window, to zoom and to drag. */

import { element } from "../element";
import { imageOf, type Picture } from "./picture";

const STEP = 1.25;
const [SMALLEST, LARGEST] = [0.05, 8];
const MARGIN = 32;

/** `theme` is the one that it was drawn for, if that may not be the page's. */
export function enlarge(picture: Picture, description: string, theme?: string): void {
  const image = imageOf(picture, description);
  const area = Object.assign(element("div", "md-scrolling", image), { tabIndex: 0, autofocus: true });
  const level = element("output", "soft grow");
  let scale = 1;

  /** What is under the point, by default the middle, stays there. */
  function zoom(wanted: number, x = innerWidth / 2, y = innerHeight / 2): void {
    const before = image.getBoundingClientRect();
    scale = Math.min(LARGEST, Math.max(SMALLEST, wanted));
    image.style.width = `${picture.width * scale}px`;
    level.value = `${Math.round(scale * 100)}%`;
    const after = image.getBoundingClientRect();
    const growth = after.width / before.width;
    area.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }
  const fitting = (): number =>
    Math.min((area.offsetWidth - MARGIN) / picture.width, (area.offsetHeight - MARGIN) / picture.height);
  const actions: [name: string, keys: string[], run: () => void][] = [
    ["Zoom out", ["-"], () => zoom(scale / STEP)],
    ["Zoom in", ["+", "="], () => zoom(scale * STEP)],
    ["Fit", ["0"], () => zoom(fitting())],
    ["Close", [], () => dialog.close()],
  ];
  const buttons = actions.map(([name, , onclick]) => Object.assign(element("button", "", name), { onclick }));
  const dialog = element("dialog", "zoom", element("div", "row", level, ...buttons), area);
  dialog.ariaLabel = "Diagram";
  if (theme) dialog.dataset.theme = theme;
  dialog.onclose = () => dialog.remove();
  dialog.onkeydown = (event) => {
    // The page's own keys would act on what lies under it.
    event.stopPropagation();
    if (!event.ctrlKey && !event.metaKey) actions.find(([, keys]) => keys.includes(event.key))?.[2]();
  };
  area.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(scale * Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event.clientX, event.clientY);
  };
  area.onpointermove = ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons === 1 && pointerType === "mouse") area.scrollBy(-movementX, -movementY);
  };
  document.body.appendChild(dialog).showModal();
  // Its labels can be read from the start, even if it must then be scrolled.
  zoom(Math.max(0.8, Math.min(2, fitting())));
  area.scrollTo(0, 0);
}
